package agent

import (
	"context"
	"errors"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Decide takes a review to its decision when only the roster's agents take part.
// A seat or a request that has no agent fails at once, since nobody else will answer it.
func (r *Runner) Decide(ctx context.Context, key aggregate.Key) (*aggregate.Status, error) {
	for {
		status, err := r.Reader.Show(ctx, key.Pipeline, key.Review)
		switch {
		case err != nil || status.Decision != nil:
			return status, err
		case status.Phase == aggregate.Open && len(r.SeatsIn(status)) > 0:
			// Seats without an agent fail first, or a committee's later stages would wait for them.
			err = r.failUnservedSeats(ctx, status)
			if err == nil {
				err = r.FillSeats(ctx, status)
			}
		case status.Phase == aggregate.Open && len(status.Awaited) > 0:
			err = r.failUnservedSeats(ctx, status)
		case status.Phase == aggregate.Open:
			err = r.Client.Cancel(ctx, key.Pipeline, key.Review, "there are more seats than agents; name the judges")
		case r.Roster.Serves(key.Pipeline, status.Waiting, ""):
			err = r.Answer(ctx, status)
		default:
			err = r.Client.Answer(ctx, key.Pipeline, key.Review, status.Waiting, events.Answer{Request: status.Request.Request, Error: "no agent takes this role"})
		}
		if errors.Is(err, ErrBudget) {
			// Cancel the review. Failing only the remaining seats could let the votes so far make a quorum, and pass.
			err = r.Client.Cancel(ctx, key.Pipeline, key.Review, err.Error())
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *Runner) failUnservedSeats(ctx context.Context, status *aggregate.Status) error {
	for _, seat := range status.Awaited {
		if r.Roster.Serves(status.Pipeline, events.RoleJudge, seat) {
			continue
		}
		const why = "no agent takes this seat"
		if err := r.failSeat(ctx, status, &events.Verdict{Judge: seat, Reasoning: why, Usage: &events.Usage{CostUSD: new(0.0)}}); err != nil {
			return err
		}
		r.Watch(Progress{Key: status.Key, Role: events.RoleJudge, Judge: seat, Done: true, Result: events.VerdictFailed, Note: why})
	}
	return nil
}
