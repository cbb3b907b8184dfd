package learn

import (
	"cmp"
	"math"
	"slices"
)

// usuallyEnough is the most judges that learned stages ask about one item, unless more do clearly better.
const usuallyEnough = 16

// pick chooses judges greedily, each by how much its votes add to those already chosen. It measures that with
// the score test of a logistic fit. A judge who repeats an earlier one adds little, however accurate it is.
func pick(d *data, items []item, costs []float64) (order []int) {
	// A cheaper judge is preferred only if it adds at least this share of what the best one would. Otherwise useless ones would fill the list.
	const worthAsking = 0.2
	// A judge whose votes are random gains about this much by chance.
	const leastGain = 0.5
	items = labelled(items)
	m := fitWeights(d, nil)
	for len(order) < min(usuallyEnough, len(d.judges)) {
		gains := gains(d, items, m, order)
		best := slices.Max(gains)
		if best < leastGain {
			break
		}
		next := slices.Index(gains, best)
		for j, gain := range gains {
			if gain >= worthAsking*best && gain/costs[j] > gains[next]/costs[next] {
				next = j
			}
		}
		order = append(order, next)
		m = fitWeights(d, votesOf(d, items, order))
	}
	return order
}

// gains estimates how much each judge who is not chosen yet would lower the model's loss.
func gains(d *data, items []item, m *model, chosen []int) []float64 {
	slopes := make([]float64, len(d.judges))
	curvatures := make([]float64, len(d.judges))
	for i, known := range votesOf(d, items, chosen) {
		chances := m.scores(d, known)
		softmax(chances)
		for _, c := range items[i].cells {
			v := d.cells[c]
			slopes[v.judge] -= chances[v.label]
			if v.label == known.truth {
				slopes[v.judge]++
			}
			curvatures[v.judge] += chances[v.label] * (1 - chances[v.label])
		}
	}
	for j, slope := range slopes {
		slopes[j] = slope * slope / (curvatures[j] + weightPenalty) / 2
	}
	for _, j := range chosen {
		slopes[j] = 0
	}
	return slopes
}

// votesOf returns the items with only these judges' votes.
func votesOf(d *data, items []item, judges []int) []item {
	keep := make([]bool, len(d.judges))
	for _, j := range judges {
		keep[j] = true
	}
	kept := make([]item, len(items))
	for i, it := range items {
		kept[i].truth = it.truth
		for _, c := range it.cells {
			if keep[d.cells[c].judge] {
				kept[i].cells = append(kept[i].cells, c)
			}
		}
	}
	return kept
}

// rank orders the judges by absolute weight per unit of cost. A judge who is reliably wrong is as informative as one who is right.
func rank(d *data, items []item, costs []float64) []int {
	weights := fitWeights(d, items).weights
	order := numbers(len(d.judges))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(weights[b])/costs[b], math.Abs(weights[a])/costs[a]) })
	return order
}
