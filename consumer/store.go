package consumer

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// store reads records from the bucket, and the entries behind them from the log.
type store struct {
	layout
	js     jetstream.JetStream
	log    *logreader.Stream
	bucket *logreader.Stream
}

func newStore(js jetstream.JetStream, l layout) store {
	return store{layout: l, js: js, log: logreader.Open(js, l.ns.LogStream()), bucket: logreader.Open(js, l.bucketStream())}
}

// records returns each key's record, whose revision is 0 if there is none.
// A stale "none" would reopen a finished review, so only the leader is asked.
func (s store) records(ctx context.Context, keys []aggregate.Key) ([]record, error) {
	return fetchAll(ctx, keys, func(ctx context.Context, key aggregate.Key) (record, error) {
		entry, err := s.bucket.Last(ctx, s.recordSubject(key))
		if errors.Is(err, logreader.ErrNotFound) {
			return record{}, nil
		}
		if err != nil {
			return record{}, err
		}
		return readRecord(entry)
	})
}

// inputs returns the log's entries at these sequences, parsed.
func (s store) inputs(ctx context.Context, sequences []uint64) ([]*aggregate.Input, error) {
	return fetchAll(ctx, sequences, func(ctx context.Context, sequence uint64) (*aggregate.Input, error) {
		entry, err := s.log.Get(ctx, sequence)
		if err != nil {
			return nil, fmt.Errorf("log sequence %d: %w", sequence, err)
		}
		return aggregate.Read(aggregate.Entry(entry)), nil
	})
}

// parse reads an entry of a partition. A stray tick for another partition's review is emptied,
// or two owners would decide that review, each from its own part of the log.
func (s store) parse(entry logreader.Entry, partition int) *aggregate.Input {
	in := aggregate.Read(aggregate.Entry(entry))
	if in.Sender == "" && in.Key.Review+in.Batch != "" && s.partitionOf(in.Key.Pipeline) != partition {
		entry.Body = nil
		return aggregate.Read(aggregate.Entry(entry))
	}
	return in
}

// fetchAll overlaps the round trips.
func fetchAll[K, V any](ctx context.Context, keys []K, fetch func(context.Context, K) (V, error)) ([]V, error) {
	const atOnce = 64
	values := make([]V, len(keys))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for i, key := range keys {
		group.Go(func() (err error) {
			values[i], err = fetch(ctx, key)
			return err
		})
	}
	return values, group.Wait()
}
