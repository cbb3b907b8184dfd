// Package parallel overlaps calls that mostly wait, such as reads from a server.
package parallel

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// Map calls f for every key, at most atOnce at a time, and returns the values in the order of the keys.
// The first error cancels the context of the other calls, and is returned.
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
