package consumer

import (
	"context"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Target is what a refused event was meant for.
type Target struct {
	// ReviewExists is false if the event names a review that nothing has opened, or names none.
	ReviewExists bool `json:"review_exists"`
	// Batch is the review's batch, or else the one that the event names, if that exists.
	Batch string `json:"batch,omitempty"`
}

// Targets returns the target of each refusal.
func (r *Reader) Targets(ctx context.Context, refusals []events.Refusal) ([]Target, error) {
	return store.FetchAll(ctx, refusals, r.target)
}

func (r *Reader) target(ctx context.Context, refusal events.Refusal) (Target, error) {
	// The event may have been refused for a bad pipeline name or a missing review id. Then there is nothing to look up.
	named := events.CheckPipeline(refusal.Pipeline) == nil && refusal.Review != ""
	if !named {
		return Target{}, nil
	}
	record, err := r.store.Record(ctx, aggregate.Key{Pipeline: refusal.Pipeline, Review: refusal.Review})
	if err != nil || record.Revision != 0 {
		return Target{ReviewExists: true, Batch: record.Summary.Batch}, err
	}
	in, err := r.store.Input(ctx, refusal.Sequence)
	if err != nil || in.Batch == "" {
		return Target{}, logreader.IgnoreNotFound(err)
	}
	batch, err := r.store.BatchRecord(ctx, aggregate.Key{Pipeline: refusal.Pipeline, Review: in.Batch})
	return Target{Batch: batch.State.Progress.Batch}, err
}
