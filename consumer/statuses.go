package consumer

import (
	"context"
	"errors"
	"math"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Statuses is like Show for reviews that List has returned, and does not wait for the
// workers again. The status of one that retention has since removed is nil.
func (r *Reader) Statuses(ctx context.Context, keys []aggregate.Key) ([]*aggregate.Status, error) {
	return fetchAll(ctx, keys, func(ctx context.Context, key aggregate.Key) (*aggregate.Status, error) {
		records, err := r.store.records(ctx, []aggregate.Key{key})
		if err != nil {
			return nil, err
		}
		inputs, err := r.store.inputs(ctx, records[0].sequences(math.MaxUint64))
		if errors.Is(err, logreader.ErrNotFound) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		found, err := r.engine.Ledger().RestoreRecord(key, inputs)
		if found == nil || err != nil {
			return nil, err
		}
		return found.Status(), nil
	})
}
