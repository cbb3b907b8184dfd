// Package parallel overlaps calls, such as reads from a server.
package parallel

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Do calls f for every key, at most atOnce at a time. The first error cancels the context of the other calls, and is returned.
func Do[K any](ctx context.Context, atOnce int, keys []K, f func(context.Context, K) error) error {
	_, err := Map(ctx, atOnce, keys, func(ctx context.Context, key K) (struct{}, error) { return struct{}{}, f(ctx, key) })
	return err
}

// Map is like Do, and returns the calls' values in the order of the keys.
func Map[K, V any](ctx context.Context, atOnce int, keys []K, f func(context.Context, K) (V, error)) ([]V, error) {
	values := make([]V, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, key := range keys {
		group.Go(func() (err error) {
			values[i], err = f(ctx, key)
			return err
		})
	}
	return values, group.Wait()
}

// Each calls f for every index below count. It uses this many goroutines, including the caller's.
// It is for work that keeps a processor busy and never waits.
func Each(goroutines, count int, f func(int)) {
	var taken atomic.Int64
	work := func() {
		for i := int(taken.Add(1)); i <= count; i = int(taken.Add(1)) {
			f(i - 1)
		}
	}
	var others sync.WaitGroup
	for range min(goroutines, count) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// Send puts a value on a channel, unless ctx has ended or ends first.
func Send[T any](ctx context.Context, to chan<- T, value T) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Receive takes a value from a channel, unless ctx ends first.
func Receive[T any](ctx context.Context, from <-chan T) (value T, err error) {
	select {
	case value = <-from:
		return value, nil
	case <-ctx.Done():
		return value, ctx.Err()
	}
}
