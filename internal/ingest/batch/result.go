package batch

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/stats"
)

// Result is a batch's summary, and whether enough of its reviews passed.
// It is worked out when it is read and never stored, so its floating point cannot affect a replay.
type Result struct {
	events.Batch
	// PassRate is the share that passed, of the reviews that joined or were expected to.
	PassRate float64  `json:"pass_rate"`
	Interval Interval `json:"interval"`
	MinPass  float64  `json:"min_pass"`
	// Gate is none if the reviews without a decision could have made the difference. It includes the gate of Regression.
	Gate       events.Gate `json:"gate"`
	Baseline   *Comparison `json:"baseline,omitempty"`
	Regression *Regression `json:"regression,omitempty"`
}

// Interval is the 95% Wilson interval of a pass rate.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func (i Interval) String() string { return fmt.Sprintf("%.1f–%.1f%%", 100*i.Low, 100*i.High) }

// Judge gives a batch its gate. minPass is the share of its reviews that must pass.
func Judge(b *events.Batch, minPass float64) *Result {
	r := &Result{Batch: *b, PassRate: share(b, b.Gates[events.GatePass]), MinPass: minPass, Gate: events.GateNone}
	r.Interval.Low, r.Interval.High = stats.Wilson(r.PassRate, size(b))
	switch total := size(b); {
	case total == 0:
	case r.PassRate >= minPass:
		r.Gate = events.GatePass
	case share(b, total-b.Gates[events.GateFail]) < minPass:
		r.Gate = events.GateFail
	}
	return r
}

func size(b *events.Batch) int { return max(b.Expected, b.Reviews) }

func share(b *events.Batch, count int) float64 { return ratio(count, size(b)) }

func ratio(count, total int) float64 { return float64(count) / float64(max(total, 1)) }

// Summary returns a sentence, without its last full stop, that gives the pass rate and the requirements that applied.
func (r *Result) Summary() string {
	text := fmt.Sprintf("%s of %d reviews passed", Percent(r.PassRate), size(&r.Batch))
	if r.Regression == nil || r.MinPass > 0 {
		text += ", and the bar is " + Percent(r.MinPass)
	}
	if r.Regression != nil {
		text += ". " + r.Regression.Reason
	}
	return text
}

// Change returns the change in the pass rate since the baseline. Baseline must not be nil.
func (r *Result) Change() string {
	return fmt.Sprintf("%+.2f points", 100*(r.PassRate-r.Baseline.PassRate))
}

// Percent formats a share. It rounds down, so that a share just under the required one does not appear to meet it.
func Percent(share float64) string {
	return strconv.FormatFloat(math.Floor(share*10000+1e-6)/100, 'f', -1, 64) + "%"
}
