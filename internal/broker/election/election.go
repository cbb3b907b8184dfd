// Package election waits for a JetStream cluster that has no leader, or none that answers.
package election

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/retry"
)

// The server's error codes, for which the client library has no names.
const (
	noPeers         = 10005
	unavailable     = 10008
	notLeader       = 10009
	streamOffline   = 10118
	consumerOffline = 10119
)

// unanswered are the errors of a call that no leader has answered.
var unanswered = []error{context.DeadlineExceeded, nats.ErrTimeout, nats.ErrDisconnected, jetstream.ErrNoStreamResponse, jetstream.ErrAsyncPublishTimeout}

// Pending reports whether an election, or a server's return, may make the same call succeed.
// A denied call also ends in a timeout, so pass the error through a denial.Watcher first.
func Pending(err error) bool {
	api, answered := errors.AsType[*jetstream.APIError](err)
	if !answered {
		return slices.ContainsFunc(unanswered, func(target error) bool { return errors.Is(err, target) })
	}
	switch api.ErrorCode {
	case unavailable, notLeader, streamOffline, consumerOffline:
		return true
	case noPeers:
		return strings.Contains(api.Description, "peer offline")
	}
	return false
}

// ForAMinute makes Await give up after a minute.
var ForAMinute = backoff.WithMaxElapsedTime(time.Minute)

// Await calls try until its error is not Pending, or ctx ends. It logs each new reason to wait.
// Each request that try makes with its context has a timeout of its own, so one that is lost only ends that try.
func Await(ctx context.Context, log *slog.Logger, try func(context.Context) error, options ...backoff.RetryOption) error {
	var logged string
	notify := backoff.WithNotify(func(err error, _ time.Duration) {
		if err.Error() != logged {
			logged = err.Error()
			log.Warn("waiting for a JetStream leader", "error", err)
		}
	})
	return retry.While(ctx, Pending, retry.Every(250*time.Millisecond), func() error { return try(jsapi.HideDeadline(ctx)) }, append(options, notify)...)
}
