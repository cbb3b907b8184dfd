package consumer

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
)

// Unfinished returns every unfinished review of a pipeline, or of all if it is
// empty, the oldest first. The time that it takes does not grow with the history.
func (r *Reader) Unfinished(ctx context.Context, pipeline string) ([]aggregate.Summary, error) {
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	found, err := store.FetchAll(ctx, r.sources(ctx, Query{Pipeline: pipeline, Unfinished: true}), r.unfinishedIn)
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b aggregate.Summary) int { return a.OpenedAt.Compare(b.OpenedAt) })
	return all, err
}

func (r *Reader) unfinishedIn(ctx context.Context, s source) ([]aggregate.Summary, error) {
	// A record that changes during the scan is read twice, so keep only the latest.
	latest := map[string]aggregate.Summary{}
	for entry, err := range r.store.Bucket.Scan(ctx, s.filter, s.floor, math.MaxUint64) {
		if err != nil {
			return nil, err
		}
		record, err := store.ReadRecord(entry)
		if err != nil {
			return nil, err
		}
		latest[entry.Subject] = record.Summary
		if record.Summary.Phase == aggregate.Finished {
			delete(latest, entry.Subject)
		}
	}
	return slices.Collect(maps.Values(latest)), nil
}
