package backend

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/retry"
	"github.com/gavel/gavel/internal/server/view"
)

// pauses returns the backoff between polls.
func pauses() backoff.BackOff { return retry.Doubling(50*time.Millisecond, 2*time.Second) }

// poll repeats a request until its reply is ready. It waits through an outage, and for something that does not exist yet.
// After an error, the reply is not ready and must not be used.
func poll[T any](ctx context.Context, h *HTTP, r request, ready func(*T) bool) (reply *T, err error) {
	r.retryForever = true
	err = retry.Until(ctx, pauses(), func() (bool, error) {
		found, err := call[T](ctx, h, r)
		if hasCode(err, "not_found") {
			return false, nil
		}
		reply = &found
		return ready(reply), err
	})
	return reply, err
}

// longPoll is shorter than the minute after which many proxies give up.
const longPoll = "50s"

// WaitStanding implements Backend.
func (h *HTTP) WaitStanding(ctx context.Context, pipeline, review string) (standing *client.Standing, err error) {
	err = retry.Until(ctx, pauses(), func() (bool, error) {
		gate, err := h.awaitGate(ctx, pipeline, review)
		if gate == "" {
			return false, err
		}
		status, err := poll(ctx, h, about(pipeline, "reviews", review, ""), func(s *aggregate.Status) bool { return s.Decision != nil })
		if err != nil {
			return false, err
		}
		standing = view.WaitResult(status)
		// Under a backlog, the status can lag behind the gate and lack an override. Try again until the two agree.
		return standing.Gate() == gate, nil
	})
	if err != nil {
		return nil, err
	}
	return standing, nil
}

// awaitGate returns the gate to act on, or "" if the review is still undecided after one long poll.
func (h *HTTP) awaitGate(ctx context.Context, pipeline, review string) (events.Gate, error) {
	r := about(pipeline, "reviews", review, "/decision")
	r.query.Set("wait", longPoll)
	r.retryForever = true
	response, err := h.do(ctx, r)
	switch {
	case hasCode(err, "not_found"), hasCode(err, "undecided"):
		return "", nil
	case hasCode(err, "superseded"):
		return events.GateNone, nil
	case err != nil:
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	gate := events.Gate(response.Header.Get("Gavel-Gate"))
	if gate == "" {
		return "", h.unreadable(errors.New("it lacks the header Gavel-Gate, which a proxy must pass on"))
	}
	return gate, nil
}

// WaitClosed implements Backend.
func (h *HTTP) WaitClosed(ctx context.Context, pipeline, review string) (*events.Closed, error) {
	status, err := poll(ctx, h, about(pipeline, "reviews", review, ""), func(s *aggregate.Status) bool { return s.Phase == aggregate.Finished && s.FollowUps != nil })
	if err != nil {
		return nil, err
	}
	return status.FollowUps, nil
}

// WaitBatch implements Backend.
func (h *HTTP) WaitBatch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	return poll(ctx, h, about(pipeline, "batches", batch, ""), func(b *events.Batch) bool { return b.Trigger != "" })
}

// Latest implements Backend.
func (h *HTTP) Latest(ctx context.Context, pipeline, review string) (string, error) {
	// An attempt may supersede one that is not open yet, so attempts can form a cycle.
	for seen := map[string]bool{}; !seen[review]; {
		status, err := h.Show(ctx, pipeline, review)
		if errors.Is(err, consumer.ErrNoReview) {
			return review, nil
		}
		if err != nil || status.SupersededBy == "" {
			return review, err
		}
		seen[review] = true
		review = status.SupersededBy
	}
	return review, nil
}
