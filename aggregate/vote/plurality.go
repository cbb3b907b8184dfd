package vote

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// plurality does the counting under which the heaviest label wins. Version 1 uses it alone, and version 2 through labelRules.
type plurality struct {
	Params
	// objection says why the winner of a poll does not pass the gate, as the end of a sentence, or returns "".
	objection func(poll) string
}

const notPassing = "and is not a label that passes"

func (plurality) Check(v *events.Verdict) (string, error) {
	if label := events.Fold(v.Verdict); label != "" {
		return label, nil
	}
	return "", events.Invalid.Errorf("verdict is missing; send a label, or set params.method to mean or median to vote with scores")
}

// pile is the votes for one label.
type pile struct {
	label  string
	weight *big.Rat
	judges []string
}

// poll is the piles, heaviest first, and their weight together.
type poll struct {
	piles []pile
	total *big.Rat
}

func (r plurality) poll(h aggregate.Hearing) poll {
	p := poll{total: new(big.Rat)}
	for _, seat := range h.Seats {
		if !seat.Voted() {
			continue
		}
		i := slices.IndexFunc(p.piles, func(each pile) bool { return each.label == seat.Word })
		if i < 0 {
			i = len(p.piles)
			p.piles = append(p.piles, pile{label: seat.Word, weight: new(big.Rat)})
		}
		weight := r.weight(seat.Judge)
		p.total.Add(p.total, weight)
		p.piles[i].weight.Add(p.piles[i].weight, weight)
		p.piles[i].judges = append(p.piles[i].judges, seat.Judge)
	}
	p.sort()
	return p
}

// evenPoll returns a poll in which each of the labels has one vote, in the order given.
func evenPoll(labels ...string) poll {
	piles := lists.Map(labels, func(label string) pile { return pile{label: label, weight: exact.Of(1)} })
	return poll{piles: piles, total: exact.Of(float64(len(labels)))}
}

func (p poll) sort() {
	slices.SortFunc(p.piles, func(a, b pile) int { return cmp.Or(b.weight.Cmp(a.weight), cmp.Compare(a.label, b.label)) })
}

// place returns the weight of the label in a place, counted from 0. A label that nobody has used has none.
func (p poll) place(n int) *big.Rat {
	if n < len(p.piles) {
		return p.piles[n].weight
	}
	return new(big.Rat)
}

func (p poll) labels() []Label {
	labels := make([]Label, len(p.piles))
	for i, each := range p.piles {
		labels[i] = Label{Label: each.label, Weight: exact.Float(each.weight), Judges: each.judges}
		if p.total.Sign() > 0 {
			labels[i].Share = exact.Ratio(each.weight, p.total)
		}
	}
	return labels
}

func (p poll) leaders() []string {
	var labels []string
	for _, each := range p.piles {
		if each.weight.Cmp(p.place(0)) == 0 {
			labels = append(labels, fmt.Sprintf("%q", each.label))
		}
	}
	return labels
}

func (r plurality) Decide(h aggregate.Hearing) aggregate.Ruling { return r.rule(h, r.poll(h)) }

func (r plurality) rule(h aggregate.Hearing, p poll) aggregate.Ruling {
	detail := r.newDetail(h)
	detail.Labels = p.labels()
	ruling := policykit.NewRuling(h, weightless)
	switch {
	case h.Short || p.total.Sign() == 0:
	case p.place(0).Cmp(p.place(1)) == 0:
		ruling.Reason = "The vote is tied between " + prose.List(p.leaders()) + "."
		ruling.NextSteps = []string{"Have a person choose, or run the review again with another judge to break the tie."}
	case detail.Labels[0].Share < r.MinShare:
		ruling.Reason = fmt.Sprintf("%q leads with %s, which is under the share of %v that it needs.", p.piles[0].label, r.support(p), r.MinShare)
		ruling.NextSteps = []string{"Have a person choose: the judges are too divided."}
	default:
		detail.Label = detail.Labels[0].Label
		detail.Share = detail.Labels[0].Share
		detail.Confidence = r.confidence(h, p)
		ruling.Confidence = detail.Confidence
		ruling.Agreeing = len(p.piles[0].judges)
		ruling.Outcome = Decided
		ruling.Gate = events.GatePass
		ruling.Reason = fmt.Sprintf("%q wins with %s.", detail.Label, r.support(p))
		if objection := r.objection(p); objection != "" {
			ruling.Gate = events.GateFail
			ruling.Reason = fmt.Sprintf("%q wins with %s, %s.", detail.Label, r.support(p), objection)
		}
	}
	ruling.Detail = detail
	return ruling
}

func (r plurality) support(p poll) string {
	if r.Method == Bayes && len(r.Calibration) > 0 {
		// The probability is not the chance of being right, and would be mistaken for the confidence.
		return fmt.Sprintf("the votes of %s, as the learned rule weighs them", wording.Count(len(p.piles[0].judges), "judge"))
	}
	if r.Method == Bayes {
		return fmt.Sprintf("a probability of %.3g", exact.Float(p.place(0)))
	}
	if len(r.Weights) > 0 {
		return fmt.Sprintf("a weight of %.6g out of %.6g", exact.Float(p.place(0)), exact.Float(p.total))
	}
	return fmt.Sprintf("%d of %s", len(p.piles[0].judges), wording.Count(int(exact.Float(p.total)), "vote"))
}

// Certain holds when the leader wins even if all the unheard back its nearest
// rival, or when it misses the least share even if they all back it.
func (r plurality) Certain(h aggregate.Hearing) bool {
	p := r.poll(h)
	unheard := r.unheardWeight(h)
	if unheard.Sign() == 0 {
		return true
	}
	lead := p.place(0)
	total := exact.Sum(p.total, unheard)
	safe := lead.Cmp(exact.Sum(p.place(1), unheard)) > 0 && exact.Ratio(lead, total) >= r.MinShare
	return safe || !r.canWin(p, unheard)
}

// canWin reports whether the leader reaches the least share if all the unheard back it.
func (r plurality) canWin(p poll, unheard *big.Rat) bool {
	return exact.Ratio(exact.Sum(p.place(0), unheard), exact.Sum(p.total, unheard)) >= r.MinShare
}
