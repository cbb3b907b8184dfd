package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
)

// ErrNoBatch means that no event has opened the batch.
var ErrNoBatch = errors.New("no such batch")

// Batch returns a batch's progress, or its summary once it has ended, or ErrNoBatch.
func (r *Reader) Batch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	if err := r.syncOne(ctx, pipeline); err != nil {
		return nil, err
	}
	found, err := r.store.BatchRecord(ctx, aggregate.Key{Pipeline: pipeline, Review: batch})
	if err != nil {
		return nil, err
	}
	if found.Revision == 0 {
		return nil, fmt.Errorf("%w: %q in the pipeline %s", ErrNoBatch, batch, pipeline)
	}
	return &found.State.Progress, nil
}

// Batches returns the batches of a pipeline, or of all if it is empty, the newest first.
func (r *Reader) Batches(ctx context.Context, pipeline string) ([]*events.Batch, error) {
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	// A record that changes during the scan is read twice, so keep only the latest.
	latest := map[string]*events.Batch{}
	for entry, err := range r.store.Bucket.Scan(ctx, r.store.BatchFilter(pipeline), 1, math.MaxUint64) {
		if err != nil {
			return nil, err
		}
		found, err := store.ReadBatchRecord(entry)
		if err != nil {
			return nil, err
		}
		latest[entry.Subject] = &found.State.Progress
	}
	batches := slices.AppendSeq([]*events.Batch{}, maps.Values(latest))
	slices.SortFunc(batches, func(a, b *events.Batch) int { return b.OpenedAt.Compare(a.OpenedAt) })
	return batches, nil
}
