package scorecard

import "math"

// z95 is the normal quantile for a two-sided 95% interval.
const z95 = 1.959964

// Rate is a count out of a total, with its 95% Wilson interval. Rate, Low and High are from 0 to 1.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// NewRate returns count out of total, or nil if the total is 0.
func NewRate(count, total int) *Rate {
	if total == 0 {
		return nil
	}
	n := float64(total)
	p := float64(count) / float64(total)
	spread := z95 * z95 / n
	centre := (p + spread/2) / (1 + spread)
	half := math.Sqrt(spread*(p*(1-p)+spread/4)) / (1 + spread)
	return &Rate{Count: count, Of: total, Rate: p, Low: max(0, min(centre-half, p)), High: min(1, max(centre+half, p))}
}

// counter counts hits among tries.
type counter struct{ hits, tries int }

func (c *counter) add(hit bool) {
	c.tries++
	if hit {
		c.hits++
	}
}

func (c counter) plus(other counter) counter {
	return counter{c.hits + other.hits, c.tries + other.tries}
}

func (c counter) rate() *Rate { return NewRate(c.hits, c.tries) }

// beyondChance reports whether a z score is significant at 5%, two-sided, when it is the largest of several.
func beyondChance(z float64, comparisons int) bool {
	return math.Erfc(math.Abs(z)/math.Sqrt2)*float64(comparisons) < 0.05
}
