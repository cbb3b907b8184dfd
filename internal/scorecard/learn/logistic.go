package learn

import (
	"math"
	"slices"
)

// The ridge penalties, which draw judges towards one shared weight, and tables towards plain weights.
// Fitting the judges jointly is what discounts those who repeat one another.
const (
	sharedPenalty = 1
	weightPenalty = 10
	// fitTable uses a weaker penalty on the weights, because a table is meant for data that needs a more flexible fit.
	looseWeightPenalty = 1
	tablePenalty       = 2
)

// fitWeights fits one weight per judge by multinomial logistic regression: a label's score is the weight of those who chose it.
// Its work does not grow with the number of labels, so it also serves for free-form answers.
func fitWeights(d *data, items []item) *model {
	items = labelled(items)
	// x holds each judge's offset from the shared weight, followed by the shared weight itself.
	shared := len(d.judges)
	place := slices.Repeat([]int{unknown}, len(d.labels))
	var scores []float64
	x := minimise(shared+1, func(x, gradient []float64) float64 {
		loss := ridge(x[:shared], gradient[:shared], weightPenalty) + ridge(x[shared:], gradient[shared:], sharedPenalty)
		for _, it := range items {
			scores = scores[:0]
			for _, c := range it.cells {
				v := d.cells[c]
				if place[v.label] == unknown {
					place[v.label] = len(scores)
					scores = append(scores, 0)
				}
				scores[place[v.label]] += x[shared] + x[v.judge]
			}
			if at := place[it.truth]; at != unknown {
				loss -= scores[at]
			}
			// The labels that nobody chose have a score of 0 each. If the answers are free-form, they count as one label.
			rest := len(d.labels) - len(scores)
			if !d.tabular() {
				scores = append(scores, 0)
			} else if rest > 0 {
				scores = append(scores, math.Log(float64(rest)))
			}
			loss += softmax(scores)
			if at := place[it.truth]; at != unknown {
				scores[at]--
			}
			for _, c := range it.cells {
				gradient[d.cells[c].judge] += scores[place[d.cells[c].label]]
				gradient[shared] += scores[place[d.cells[c].label]]
			}
			for _, c := range it.cells {
				place[d.cells[c].label] = unknown
			}
		}
		return loss
	})
	m := &model{kind: Weights, weights: x[:shared], shared: x[shared]}
	for j := range m.weights {
		m.weights[j] += m.shared
	}
	return m
}

// fitTable fits the weights together with a prior, a row for each vote, and a row for each pair of a judge and a vote.
func fitTable(d *data, items []item) *model {
	items = labelled(items)
	width := len(d.labels)
	shared := len(d.judges)
	m := &model{kind: Table, rows: newMatrix(len(d.cells), width), others: newMatrix(width, width)}
	// After the weights, x has the prior, a row for each vote, and a row for each cell.
	tables := func(x []float64) matrix { return matrix{width, x[shared+1:]} }
	expand := func(x []float64) {
		m.prior = tables(x).row(0)
		for k := range width {
			copy(m.others.row(k), tables(x).row(1+k))
			m.others.row(k)[k] += x[shared]
		}
		for c, v := range d.cells {
			copy(m.rows.row(c), m.others.row(v.label))
			addTo(m.rows.row(c), tables(x).row(1+width+c))
			m.rows.row(c)[v.label] += x[v.judge]
		}
	}
	scores := make([]float64, width)
	expand(minimise(shared+1+(1+width+len(d.cells))*width, func(x, gradient []float64) (loss float64) {
		expand(x)
		slopes := tables(gradient)
		for _, it := range items {
			copy(scores, m.prior)
			for _, c := range it.cells {
				addTo(scores, m.rows.row(c))
			}
			loss -= scores[it.truth]
			loss += softmax(scores)
			scores[it.truth]--
			addTo(slopes.row(0), scores)
			for _, c := range it.cells {
				addTo(slopes.row(1+width+c), scores)
			}
		}
		for c, v := range d.cells {
			slope := slopes.row(1 + width + c)
			addTo(slopes.row(1+v.label), slope)
			gradient[v.judge] += slope[v.label]
			gradient[shared] += slope[v.label]
		}
		return loss + ridge(x[:shared+1], gradient[:shared+1], looseWeightPenalty) + ridge(x[shared+1:], gradient[shared+1:], tablePenalty)
	}))
	return m
}

// ridge returns the penalty on x, and adds its gradient.
func ridge(x, gradient []float64, strength float64) float64 {
	addScaled(gradient, strength, x)
	return strength * dot(x, x) / 2
}

func labelled(items []item) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.truth == unknown })
}
