package logreader

import (
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Feed is the messages of a stream that match a filter, from the sequence From.
type Feed struct {
	Stream *Stream
	Filter string
	From   uint64
}

// Entries yields the entries as they arrive. An error at the start ends it. After that, it retries through any outage.
func (f Feed) Entries(ctx context.Context) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		begun := false
		from := f.From
		err := retry.Do(ctx, retry.Every(time.Second), func() error {
			for batch, err := range f.Stream.Follow(ctx, f.Filter, from) {
				if err != nil && (!begun || f.Stream.js.Conn().IsClosed()) {
					return backoff.Permanent(err)
				}
				if err != nil {
					return err
				}
				begun = true
				from = batch.Resume
				if len(batch.Entries) > 0 && !yield(batch.Entries, nil) {
					break
				}
			}
			return nil
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// Merge yields the entries of two feeds, each in its own order. Each yielded slice comes from one feed. An entry of
// second follows every entry of first that was stored before it. An error ends the sequence.
func Merge(ctx context.Context, first, second Feed) iter.Seq2[[]Entry, error] {
	return func(yield func([]Entry, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		firsts := first.readAhead(ctx)
		seconds := second.readAhead(ctx)
		from := first.From
		for {
			var next delivery
			select {
			case <-ctx.Done():
				next.err = ctx.Err()
			case next = <-firsts:
				next.entries = slices.DeleteFunc(next.entries, func(entry Entry) bool { return entry.Sequence < from })
				if n := len(next.entries); n > 0 {
					from = next.entries[n-1].Sequence + 1
				}
			case next = <-seconds:
				for entry, err := range first.Stream.Scan(ctx, first.Filter, from, math.MaxUint64) {
					if err != nil {
						next = delivery{err: err}
						break
					}
					if !yield([]Entry{entry}, nil) {
						return
					}
					from = entry.Sequence + 1
				}
			}
			if !yield(next.entries, next.err) || next.err != nil {
				return
			}
		}
	}
}

// delivery is some entries of one feed, or the error that has ended the reading of it.
type delivery struct {
	entries []Entry
	err     error
}

func (f Feed) readAhead(ctx context.Context) <-chan delivery {
	deliveries := make(chan delivery)
	go func() {
		for entries, err := range f.Entries(ctx) {
			if parallel.Send(ctx, deliveries, delivery{entries, err}) != nil {
				return
			}
		}
	}()
	return deliveries
}
