package learn

import (
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/internal/lib/lists"
)

// scores returns each label's score for an item's votes, in logarithms.
func (m *model) scores(d *data, it item) []float64 {
	scores := make([]float64, len(d.labels))
	copy(scores, m.prior)
	for _, c := range it.cells {
		if m.kind == Weights {
			scores[d.cells[c].label] += m.weights[d.cells[c].judge]
		} else {
			addTo(scores, m.rows.row(c))
		}
	}
	return scores
}

// guess is a model's answer for one item. The lead is as vote.Curve defines it, but always in logarithms.
type guess struct {
	label, truth int
	lead         float64
}

// guess returns the best label, or unknown for a tie. The lead is over the runner-up if plain is set, and otherwise over all others together.
func (m *model) guess(d *data, it item, plain bool) guess {
	scores := m.scores(d, it)
	top := slices.Max(scores)
	g := guess{label: slices.Index(scores, top), truth: it.truth}
	rest := slices.Delete(scores, g.label, g.label+1)
	second := slices.Max(rest)
	switch {
	case second == top || len(it.cells) == 0:
		g.label = unknown
	case plain:
		g.lead = top - second
	default:
		g.lead = min(top-softmax(rest), vote.MaxLead)
	}
	return g
}

// heldOut calls visit for each fold of the labelled items, with the fold and all the other items. It stops once enough have been held out.
func heldOut(items []item, visit func(held, rest []item)) {
	const enough = 1000
	seen := 0
	for _, fold := range Split(len(items), func(i int) bool { return items[i].truth != unknown }) {
		if seen >= enough {
			return
		}
		held := lists.Map(fold, func(i int) item { return items[i] })
		seen += len(held)
		visit(held, Without(items, fold))
	}
}

// fitCurve does Platt scaling: a logistic regression of "the guess was right" on the guess's lead. The guesses must be on held-out items.
func fitCurve(guesses []guess) vote.Curve {
	// interceptPenalty keeps the confidence near one half for a lead of 0. It also makes the fit unique when every lead is the same.
	const interceptPenalty, slopePenalty = 4, 0.01
	guesses = slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool { return g.label == unknown })
	var right, spread float64
	for _, g := range guesses {
		spread += g.lead / float64(len(guesses))
		if g.label == g.truth {
			right++
		}
	}
	wrong := float64(len(guesses)) - right
	if spread == 0 {
		return vote.Curve{}
	}
	x := minimise(2, func(x, gradient []float64) float64 {
		loss := ridge(x[:1], gradient[:1], interceptPenalty) + ridge(x[1:], gradient[1:], slopePenalty)
		for _, g := range guesses {
			// Platt's targets stop short of 0 and 1, so that a few labels cannot claim certainty.
			target := 1 / (wrong + 2)
			if g.label == g.truth {
				target = (right + 1) / (right + 2)
			}
			logit := x[0] + x[1]*g.lead/spread
			chances := []float64{logit, 0}
			loss += softmax(chances) - target*logit
			gradient[0] += chances[0] - target
			gradient[1] += (chances[0] - target) * g.lead / spread
		}
		return loss
	})
	if x[1] < 0 {
		return vote.Curve{Intercept: math.Log((right + 1) / (wrong + 1))}
	}
	return vote.Curve{Intercept: x[0], Slope: x[1] / spread}
}

// curveInParams rescales a curve to match the model's params, where plain weights are given as multiples of a typical judge's weight.
func (m *model) curveInParams(d *data, curve vote.Curve) vote.Curve {
	if m.plain(d) {
		curve.Slope *= m.unit()
	}
	return vote.Curve{Intercept: round(curve.Intercept), Slope: round(min(curve.Slope, 1e6))}
}

// fitWithConfidence fits a rule, and the curve that gives its decisions their confidence.
func fitWithConfidence(d *data, fit fitter) Rule {
	m := fit(d, d.items)
	var guesses []guess
	heldOut(sample(d.items, enoughItems), func(held, rest []item) {
		trained := fit(d, rest)
		for _, it := range held {
			guesses = append(guesses, trained.guess(d, it, m.plain(d)))
		}
	})
	curve := fitCurve(guesses)
	rule := m.rule(d)
	rule.Params.Calibration = []vote.Curve{m.curveInParams(d, curve)}
	for _, g := range guesses {
		rule.Confidences = append(rule.Confidences, curve.At(g.lead))
	}
	return rule
}
