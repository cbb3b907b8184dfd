// Package retry waits, and tries again, for as long as a context lasts.
package retry

import (
	"context"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Sleep returns nil after the pause, or the context's cause as soon as it ends.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return context.Cause(ctx)
}

// Doubling returns pauses that double from first up to longest.
func Doubling(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2}
}

// Every returns pauses of one length.
func Every(pause time.Duration) backoff.BackOff { return backoff.NewConstantBackOff(pause) }

// Do calls try until it succeeds, its error is a backoff.Permanent, ctx ends, or an option's limit is reached.
// It returns try's last error as it is, because the library's own wording means nothing to a user.
func Do(ctx context.Context, pauses backoff.BackOff, try func() error, options ...backoff.RetryOption) error {
	options = append([]backoff.RetryOption{backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0)}, options...)
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, try() }, options...)
	if err != nil {
		return backoff.AsRetryError(err).LastErr
	}
	return nil
}

// While is like Do, but retries only if transient returns true for the error.
func While(ctx context.Context, transient func(error) bool, pauses backoff.BackOff, try func() error, options ...backoff.RetryOption) error {
	return Do(ctx, pauses, func() error {
		err := try()
		if err != nil && !transient(err) {
			return backoff.Permanent(err)
		}
		return err
	}, options...)
}

// Until calls check, with a pause between two calls, until it reports that it is done or fails.
// If ctx ends first, Until returns its cause.
func Until(ctx context.Context, pauses backoff.BackOff, check func() (done bool, err error)) error {
	for {
		done, err := check()
		if done || err != nil {
			return err
		}
		if err := Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}

// After reads the header Retry-After, which is a number of seconds or an HTTP date. For anything else it returns 0 and false.
func After(header http.Header) (pause time.Duration, stated bool) {
	value := header.Get("Retry-After")
	if pause, err := time.ParseDuration(value + "s"); err == nil {
		return max(pause, 0), true
	}
	date, err := http.ParseTime(value)
	return max(time.Until(date), 0), err == nil
}
