package consumer

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Statuses is like Show for reviews that List has returned, and does not wait for the
// workers again. The status of one that retention has since removed is nil.
func (r *Reader) Statuses(ctx context.Context, keys []aggregate.Key) ([]*aggregate.Status, error) {
	found := map[aggregate.Key]*aggregate.Status{}
	err := r.EachStatus(ctx, keys, func(status *aggregate.Status) { found[status.Key] = status })
	statuses := make([]*aggregate.Status, len(keys))
	for i, key := range keys {
		statuses[i] = found[key]
	}
	return statuses, err
}

// EachStatus is like Statuses, for more reviews than fit in memory. It calls visit once for each review that still
// exists, in any order but never concurrently. The log entries that linked attempts share are read only once.
func (r *Reader) EachStatus(ctx context.Context, keys []aggregate.Key, visit func(*aggregate.Status)) error {
	records, err := store.FetchAll(ctx, keys, r.store.Record)
	if err != nil {
		return err
	}
	var visiting sync.Mutex
	visitAlone := func(status *aggregate.Status) {
		visiting.Lock()
		defer visiting.Unlock()
		visit(status)
	}
	// A pass may have to rebuild a large review, so limit how many run at once to bound the memory.
	const passesAtOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(passesAtOnce)
	for _, unread := range passes(keys, records) {
		group.Go(func() error { return r.restoreExisting(ctx, unread, visitAlone) })
	}
	return group.Wait()
}

// pass identifies a group of one pipeline's reviews that are restored together. The grouping affects only the speed.
type pass struct {
	pipeline string
	// chain groups linked attempts. It is the second log sequence in their records, which they usually share. The first is the rulebook's.
	chain uint64
	// part splits the reviews that have no linked attempt into groups of a bounded size.
	part int
}

func passes(keys []aggregate.Key, records []store.Record) map[pass]map[aggregate.Key]store.Record {
	const partSize = 128
	all := map[pass]map[aggregate.Key]store.Record{}
	seen := map[aggregate.Key]bool{}
	for i, key := range keys {
		if seen[key] {
			continue
		}
		seen[key] = true
		record := records[i]
		name := pass{pipeline: key.Pipeline, part: i / partSize}
		if record.Summary.Supersedes != "" || record.Summary.SupersededBy != "" {
			sequences := record.Sequences(math.MaxUint64)
			if len(sequences) > 1 {
				name = pass{pipeline: key.Pipeline, chain: sequences[1]}
			}
		}
		if all[name] == nil {
			all[name] = map[aggregate.Key]store.Record{}
		}
		all[name][key] = record
	}
	return all
}

// restoreExisting is like restore, but skips reviews with a missing log entry. That happens once retention has begun to remove them.
func (r *Reader) restoreExisting(ctx context.Context, unread map[aggregate.Key]store.Record, visit func(*aggregate.Status)) error {
	err := r.restore(ctx, unread, visit)
	if !errors.Is(err, logreader.ErrNotFound) {
		return err
	}
	if len(unread) <= 1 {
		return nil
	}
	// Retry each half. This isolates the removed reviews, while the others are still read in groups.
	for half := range slices.Chunk(slices.Collect(maps.Keys(unread)), (len(unread)+1)/2) {
		some := map[aggregate.Key]store.Record{}
		for _, key := range half {
			some[key] = unread[key]
		}
		if err := r.restoreExisting(ctx, some, visit); err != nil {
			return err
		}
	}
	return nil
}

// restore visits the reviews of one pipeline, and deletes each from unread as it does.
func (r *Reader) restore(ctx context.Context, unread map[aggregate.Key]store.Record, visit func(*aggregate.Status)) error {
	restoration := r.engine.Restoration()
	for key, record := range unread {
		restoration.Add(key, record.Each(math.MaxUint64))
	}
	for in, err := range r.store.EachInput(ctx, restoration.Sequences()) {
		if err != nil {
			return err
		}
		reviews, err := restoration.Apply(in)
		if err != nil {
			return err
		}
		for _, review := range reviews {
			delete(unread, review.Key())
			visit(review.Status())
		}
	}
	return nil
}

// status returns nil for a review that has no record, or whose record is an orphan (see Store.Orphaned).
func (r *Reader) status(ctx context.Context, key aggregate.Key) (status *aggregate.Status, err error) {
	record, err := r.store.Record(ctx, key)
	if err != nil {
		return nil, err
	}
	err = r.restore(ctx, map[aggregate.Key]store.Record{key: record}, func(found *aggregate.Status) { status = found })
	if errors.Is(err, logreader.ErrNotFound) {
		if orphan, _ := r.store.Orphaned(ctx, record.Sequences(math.MaxUint64)); orphan { // if this check fails, return the first error
			return nil, nil
		}
	}
	return status, err
}
