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

// commandPoll is how often a failing publisher looks for a command.
const commandPoll = 500 * time.Millisecond

// command tells a publisher to retry the delivery that it is stuck on now, or to park it.
type command struct {
	// FailingSince identifies the failure that the command is for, so that a late command cannot affect another delivery.
	FailingSince time.Time `json:"failing_since"`
	Skip         bool      `json:"skip"`
}

func commandKey(name string) string { return "order." + name }

// Wake makes a failing publisher try again now, however long it meant to wait.
func (r *Registry) Wake(ctx context.Context, name string) error { return r.command(ctx, name, false) }

// Skip makes a failing publisher park the delivery that it is stuck on. Use it when a receiver keeps failing on one
// event with an error that looks temporary.
func (r *Registry) Skip(ctx context.Context, name string) error { return r.command(ctx, name, true) }

func (r *Registry) command(ctx context.Context, name string, skip bool) error {
	status, err := r.Status(ctx, name)
	if err != nil {
		return err
	}
	if status.State != StateFailing {
		return fmt.Errorf("%s %w", name, ErrNotFailing)
	}
	return r.put(ctx, commandKey(name), command{status.FailingSince, skip})
}

// pause waits between two attempts. It ends early at a new command about this failure, and reports whether that says to skip.
func (run *runner) pause(ctx context.Context, span time.Duration, failingSince time.Time) (skip bool) {
	for until := time.Now().Add(span); time.Now().Before(until); {
		if retry.Sleep(ctx, min(time.Until(until), commandPoll)) != nil {
			break
		}
		var given command
		revision, err := run.registry.get(ctx, commandKey(run.Name), &given)
		if err == nil && revision != run.lastCommand && given.FailingSince.Equal(failingSince) {
			run.lastCommand = revision
			return given.Skip
		}
	}
	return false
}
