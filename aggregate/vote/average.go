package vote

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// average does the arithmetic of the methods Mean and Median. Version 1 uses it alone, and version 2 through scoreRules.
type average struct{ Params }

func (r average) Check(v *events.Verdict) (string, error) {
	if v.Score == nil || !exact.Finite(*v.Score) {
		return "", events.Invalid.Errorf("score is missing; this review takes the %s of the judges' scores, so send a number", r.Method)
	}
	return "", nil
}

// samples returns the scores that have any weight.
func (r average) samples(h aggregate.Hearing) []exact.Sample {
	samples := make([]exact.Sample, 0, len(h.Seats))
	for _, seat := range h.Seats {
		if weight := r.weight(seat.Judge); seat.Voted() && weight.Sign() > 0 {
			samples = append(samples, exact.Sample{Value: *seat.Verdict.Score, Weight: weight})
		}
	}
	return samples
}

func (r average) score(samples []exact.Sample) float64 {
	if r.Method == Mean {
		return exact.Float(exact.Mean(samples))
	}
	return exact.Float(exact.Median(samples))
}

func (r average) Decide(h aggregate.Hearing) aggregate.Ruling {
	ruling := policykit.NewRuling(h, weightless)
	detail := r.newDetail(h)
	samples := r.samples(h)
	if h.Short || len(samples) == 0 {
		ruling.Detail = detail
		return ruling
	}
	score := r.score(samples)
	ruling.Outcome = Decided
	ruling.Gate = events.GatePass
	detail.Score = &score
	ruling.Detail = detail
	ruling.Agreeing = lists.Count(h.Seats, func(s aggregate.Seat) bool { return s.Voted() && r.side(*s.Verdict.Score) == r.side(score) })
	result := fmt.Sprintf("The %s of %s is ", r.Method, wording.Count(len(samples), "score"))
	switch {
	case r.Threshold == nil:
		ruling.Reason = fmt.Sprintf("%s%.6g.", result, score)
	case score >= *r.Threshold:
		ruling.Reason = fmt.Sprintf("%s%.6g, which reaches the threshold of %v.", result, score, *r.Threshold)
	default:
		ruling.Gate = events.GateFail
		ruling.Reason = fmt.Sprintf("%s%.6g, which is under the threshold of %v.", result, score, *r.Threshold)
	}
	return ruling
}

// Certain reports whether the lowest and the highest scores that the unheard judges could send give the same gate or,
// without a threshold, the same score.
func (r average) Certain(h aggregate.Hearing) bool {
	samples := r.samples(h)
	unheard := r.unheardWeight(h)
	if unheard.Sign() == 0 {
		return true
	}
	with := func(score float64) float64 {
		return r.score(append(slices.Clone(samples), exact.Sample{Value: score, Weight: unheard}))
	}
	low, high := r.bounds()
	lowest, highest := with(low), with(high)
	if r.Threshold == nil {
		return lowest == highest
	}
	return lowest >= *r.Threshold || highest < *r.Threshold
}
