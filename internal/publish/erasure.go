package publish

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

// DiscardErased drops every publisher's parked events about erased reviews, because the stored error text may quote their content.
func (r *Registry) DiscardErased(ctx context.Context, pipeline string, reviews []string) error {
	all, err := r.readParked(ctx, "*", math.MaxInt)
	erased := lists.Filter(all, func(p Parked) bool {
		return p.Pipeline == pipeline && p.Topic != Erasures && p.Topic != Batches && slices.Contains(reviews, p.Review)
	})
	if err != nil || len(erased) == 0 {
		return err
	}
	return r.Discard(ctx, erased)
}

// isStored reports whether an event is still in its stream. A publisher holds
// its backlog in memory through an outage, and must not then deliver what has been erased.
func (r *Registry) isStored(ctx context.Context, message *Message) (bool, error) {
	const trustedFor = time.Second
	if time.Since(message.readAt) < trustedFor {
		return true, nil
	}
	message.readAt = time.Now()
	return logreader.Open(r.js, message.place.stream).Has(ctx, message.place.sequence)
}
