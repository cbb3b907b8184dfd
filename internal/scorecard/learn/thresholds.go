package learn

import (
	"math"

	"github.com/gavel/gavel/aggregate/vote"
)

// tolerated is how much accuracy stopping early may cost, by the rule's own estimate.
const tolerated = 0.0025

// never is a threshold that no confidence reaches.
const never = 1.0

// path has, for one item, the result of stopping at each stage.
type path []stop

// stop is what stopping at one stage would mean.
type stop struct {
	// confidence is negative if the stage has no result, so the item cannot stop there.
	confidence, cost float64
	// regret is how much less likely the answer is to be right than the last stage's.
	regret float64
}

// paths returns the paths of a sample of items. It estimates regret from the last stage's confidence, which is less noisy than counting mistakes.
func (s staging) paths(items []item, m *model, plain bool, order ranking, ends []int, curves []vote.Curve) (paths []path) {
	for _, it := range sample(items, enoughToOrder) {
		stages := s.ask(it, order, ends)
		last := m.guess(s.data, stages[len(ends)-1].item, plain)
		sure := curves[len(ends)-1].At(last.lead)
		p := make(path, len(ends))
		for i, a := range stages {
			g := m.guess(s.data, a.item, plain)
			p[i] = stop{confidence: curves[i].At(g.lead), cost: a.cost}
			if g.label == unknown || !a.quorate || a.silent {
				p[i].confidence = -1
			}
			if g.label != last.label && last.label != unknown {
				p[i].regret = max(sure-(1-sure)/float64(len(s.labels)-1), 0)
			}
		}
		paths = append(paths, p)
	}
	return paths
}

// thresholds returns the cheapest thresholds that stay within the tolerated regret. It lowers the price of a call until they do.
func thresholds(paths []path) []float64 {
	const lowestPrice = 1e-6
	for price := 0.1; ; price *= 0.8 {
		chosen, regret := thresholdsAt(paths, price)
		if regret <= tolerated*float64(len(paths)) || price < lowestPrice {
			return chosen
		}
	}
}

// thresholdsAt minimises regret plus price times cost, by working back from the last stage, where everything stops.
func thresholdsAt(paths []path, price float64) (chosen []float64, regret float64) {
	last := len(paths[0]) - 1
	chosen = make([]float64, last+1)
	ends := make([]stop, len(paths))
	for i, p := range paths {
		ends[i] = p[last]
	}
	for stage := last - 1; stage >= 0; stage-- {
		// savings has, for each hundredth of confidence, what stopping the items there would save.
		var savings [100]float64
		for i, p := range paths {
			if here := p[stage]; here.confidence >= 0 {
				savings[hundredths(here.confidence)] += ends[i].regret - here.regret + price*(ends[i].cost-here.cost)
			}
		}
		least := bestCut(savings[:])
		chosen[stage] = float64(least) / 100
		for i, p := range paths {
			if here := p[stage]; here.confidence >= 0 && hundredths(here.confidence) >= least {
				ends[i] = here
			}
		}
	}
	for _, end := range ends {
		regret += end.regret
	}
	return chosen, regret
}

func hundredths(confidence float64) int { return int(math.Round(confidence*1000)) / 10 }

// bestCut returns the index i that maximises the sum of savings[i:], or len(savings) if no sum is positive. If the
// bucket just below i is empty, it returns i-1, so that rounding the params cannot move an item across the cut.
func bestCut(savings []float64) int {
	cut := len(savings)
	var best, sum float64
	for i := len(savings) - 1; i >= 0; i-- {
		sum += savings[i]
		if sum > best {
			cut = i
			best = sum
		}
	}
	if cut > 0 && cut < len(savings) && savings[cut-1] == 0 {
		return cut - 1
	}
	return cut
}
