package election_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/election"
)

func TestAwaitTriesAgainOnlyWhileALeaderIsMissing(t *testing.T) {
	for first, waits := range map[error]bool{
		context.DeadlineExceeded:              true,
		jetstream.ErrNoStreamResponse:         true,
		&jetstream.APIError{ErrorCode: 10008}: true,
		&jetstream.APIError{ErrorCode: 10005, Description: "no suitable peers for placement, peer offline"}:         true,
		&jetstream.APIError{ErrorCode: 10005, Description: "no suitable peers for placement, insufficient storage"}: false,
		jetstream.ErrJetStreamNotEnabled: false,
		nats.ErrPermissionViolation:      false,
	} {
		next := fmt.Errorf("set up: %w", first)
		err := election.Await(t.Context(), slog.New(slog.DiscardHandler), func(context.Context) error {
			err := next
			next = nil
			return err
		})
		if waits && err != nil || !waits && !errors.Is(err, first) {
			t.Errorf("after %q: got %v", first, err)
		}
	}
}

func TestATryEndsWithItsContextButDoesNotSeeItsDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	err := election.Await(ctx, slog.New(slog.DiscardHandler), func(try context.Context) error {
		if _, has := try.Deadline(); has {
			t.Error("the client library would wait an hour for a lost request")
		}
		cancel()
		return try.Err()
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
