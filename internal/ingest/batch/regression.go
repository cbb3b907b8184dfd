package batch

import (
	"fmt"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/stats"
)

const (
	significance = 0.05
	// leastPaired is the share of items that must be decided in both batches for the comparison to pass. It is a share of the larger batch.
	leastPaired = 0.8
)

// Limits say how far the pass rate may fall from a baseline before the batch fails. The zero value allows any fall.
type Limits struct {
	// NoRegression fails a significant fall.
	NoRegression bool `json:"no_regression"`
	// MaxDrop, if set, fails a fall of that share or more, whether or not it is significant.
	MaxDrop *float64 `json:"max_drop,omitempty"`
}

// Any reports whether a limit is set.
func (l Limits) Any() bool { return l.NoRegression || l.MaxDrop != nil }

// DefaultMinPass is the share that must pass if the user gives none. It is 0 if a limit is set, so that a batch with a steady 88% can pass.
func (l Limits) DefaultMinPass() float64 {
	if l.Any() {
		return 0
	}
	return 1
}

// tooLarge reports whether a change is a fall of MaxDrop or more.
func (l Limits) tooLarge(change float64) bool {
	// rounding is a tolerance for floating point. It is far less than one item's share of even the largest batch.
	const rounding = 1e-12
	return l.MaxDrop != nil && change < -rounding && -change >= *l.MaxDrop-rounding
}

func (l Limits) significant(p float64) bool { return l.NoRegression && p < significance }

// Regression says whether a batch kept to its limits.
type Regression struct {
	Limits
	// Gate is none if missing, undecided or unpaired items could hide a fall.
	Gate   events.Gate `json:"gate"`
	Reason string      `json:"reason"`
}

// Against adds the comparison with a baseline. If there are limits, the gate passes only if both they and MinPass are met.
func (r *Result) Against(c *Comparison, limits Limits) {
	r.Baseline = c
	if !limits.Any() {
		return
	}
	gate, reason := r.regression(limits)
	r.Regression = &Regression{Limits: limits, Gate: gate, Reason: reason}
	if r.Gate == events.GatePass || gate == events.GateFail {
		r.Gate = gate
	}
}

// regression fails a batch only on the items that both batches decided. It gives no decision if the other items could hide a fall.
func (r *Result) regression(l Limits) (events.Gate, string) {
	c := r.Baseline
	larger := max(c.size, size(&r.Batch))
	// Here an item that is gone, erased or undecided counts as not passing.
	all := pairedTest(c.size, len(c.Worse)+c.removedPasses+c.erasedPasses, len(c.Better))
	// Count the missing and erased reviews that Removed does not account for as new items that did not pass.
	added := c.Added + max(size(&r.Batch)-r.Reviews+c.erased-c.Removed, 0)
	lowestRate, _ := stats.Wilson(c.PassRate, c.size)
	switch {
	case l.significant(c.Paired.P):
		return events.GateFail, fmt.Sprintf("That is a significant fall from %s (%v)", c.Batch, c.Paired)
	case l.tooLarge(c.Paired.Change):
		return events.GateFail, fmt.Sprintf("The fall from %s (%v) reaches the limit of %.4g points", c.Batch, c.Paired, 100**l.MaxDrop)
	case ratio(c.Paired.Items, larger) < leastPaired:
		return events.GateNone, fmt.Sprintf("Only %d of %d items have a decision both here and in %s, and a comparison needs %s; check the items' ids and the judges",
			c.Paired.Items, larger, c.Batch, Percent(leastPaired))
	case l.significant(all.P), l.tooLarge(all.Change):
		return events.GateNone, fmt.Sprintf("Items that passed in %s are now missing or undecided, and with them it is a fall (%v)", c.Batch, all)
	case l.significant(stats.AtMost(c.addedPasses, added, lowestRate)), l.tooLarge(r.PassRate - c.PassRate):
		return events.GateNone, fmt.Sprintf("Only %d of the %d items that %s lacks passed, which lowers the pass rate from %s", c.addedPasses, added, c.Batch, Percent(c.PassRate))
	case c.gapsHideFall(l):
		return events.GateNone, fmt.Sprintf("Only %d of the %d items that lacked votes in %s passed, against %s of those that it decided; compare with a complete baseline",
			c.gapPasses, c.gaps, c.Batch, Percent(ratio(c.passes, c.decided)))
	}
	return events.GatePass, fmt.Sprintf("There is no regression from %s (%v)", c.Batch, c.Paired)
}

// gapsHideFall reports whether gaps in the baseline hide a fall. It assumes that the items that lacked votes there
// would have passed at the same rate as the others. Otherwise a night on which the judges were down would make the
// next night easier to pass. An item whose votes were tied is not a gap, since such items really are harder.
func (c *Comparison) gapsHideFall(l Limits) bool {
	rate := ratio(c.passes, c.decided)
	lowestRate, _ := stats.Wilson(rate, c.decided)
	gained := float64(c.Paired.Better-c.Paired.Worse+c.gapPasses) - rate*float64(c.gaps)
	return l.significant(stats.AtMost(c.gapPasses, c.gaps, lowestRate)) || l.tooLarge(gained/float64(c.Paired.Items+c.gaps))
}
