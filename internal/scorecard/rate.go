package scorecard

import (
	"math"

	"github.com/gavel/gavel/internal/lib/stats"
)

// Rate is a count out of a total, with its 95% Wilson interval. Rate, Low and High are from 0 to 1.
// Where a tie counts as its chance of being right, Count is rounded and Rate is not.
type Rate struct {
	Count int     `json:"count"`
	Of    int     `json:"of"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// newRate returns count out of total, or nil if the total is 0.
func newRate(count float64, total int) *Rate {
	if total == 0 {
		return nil
	}
	p := min(max(count/float64(total), 0), 1)
	low, high := stats.Wilson(p, total)
	return &Rate{Count: int(math.Round(count)), Of: total, Rate: p, Low: low, High: high}
}

// counter counts hits among tries. A try that was neither a hit nor a miss counts as its chance of being a hit.
type counter struct {
	hits  float64
	tries int
}

func (c *counter) add(hit bool) {
	c.tries++
	if hit {
		c.hits++
	}
}

func (c *counter) addChance(chance float64) {
	c.tries++
	c.hits += chance
}

func (c counter) plus(other counter) counter {
	return counter{c.hits + other.hits, c.tries + other.tries}
}

func (c counter) rate() *Rate { return newRate(c.hits, c.tries) }

// beyondChance reports whether a z score is significant at 5%, two-sided, when it is the largest of several.
func beyondChance(z float64, comparisons int) bool {
	return math.Erfc(math.Abs(z)/math.Sqrt2)*float64(comparisons) < 0.05
}
