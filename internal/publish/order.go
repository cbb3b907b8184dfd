package publish

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// ErrNotFailing says that a publisher is not stuck on any delivery.
var ErrNotFailing = errors.New("is not failing")

// orderPoll is how often a failing publisher looks for an order.
const orderPoll = 500 * time.Millisecond

// order is an operator's word on the delivery that a publisher is stuck on: try it now, or park it.
type order struct {
	// FailingSince names the failure, so that an order that comes too late cannot touch another delivery.
	FailingSince time.Time `json:"failing_since"`
	Skip         bool      `json:"skip"`
}

func orderKey(name string) string { return "order." + name }

// Wake has a failing publisher try again now, however long it meant to wait.
func (r *Registry) Wake(ctx context.Context, name string) error { return r.order(ctx, name, false) }

// Skip has a failing publisher park the delivery that it is stuck on. It is for
// a receiver that answers one event as if it were down.
func (r *Registry) Skip(ctx context.Context, name string) error { return r.order(ctx, name, true) }

func (r *Registry) order(ctx context.Context, name string, skip bool) error {
	status, err := r.Status(ctx, name)
	if err != nil {
		return err
	}
	if status.State != StateFailing {
		return fmt.Errorf("%s %w", name, ErrNotFailing)
	}
	return r.put(ctx, orderKey(name), order{status.FailingSince, skip})
}

// pause waits between two attempts, or until there is a new order about this failure.
func (run *runner) pause(ctx context.Context, span time.Duration, failingSince time.Time) (skip bool) {
	for until := time.Now().Add(span); time.Now().Before(until); {
		if retry.Sleep(ctx, min(time.Until(until), orderPoll)) != nil {
			break
		}
		var given order
		revision, err := run.registry.get(ctx, orderKey(run.Name), &given)
		if err == nil && revision != run.obeyed && given.FailingSince.Equal(failingSince) {
			run.obeyed = revision
			return given.Skip
		}
	}
	return false
}
