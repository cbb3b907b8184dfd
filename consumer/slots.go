package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

// slot is a partition's note of one review. Every unfinished review has one.
type slot struct {
	key aggregate.Key
	// batch says that the slot is a batch's, which uses only the revision, dirty and the timer.
	batch bool
	// revision is the record's in the bucket, and stored the length of its gaps. Both are 0 for none.
	revision uint64
	stored   int
	// loaded says that the ledger knows the review, or knows that there is none.
	loaded bool
	size   int
	dirty  bool
	// revisited says that the review was finished already when it was read back.
	revisited bool

	timer aggregate.Timer
	wake  time.Time
	place int // 1 more than its index in the timers, or 0
	ticks int // sent for this timer
}

func (p *partition) slot(key aggregate.Key) *slot {
	s := p.slots[key]
	if s == nil {
		s = &slot{key: key}
		p.slots[key] = s
	}
	return s
}

// load brings reviews into the ledger as they stood at the partition's position.
// A record that an earlier owner took further is wound back, so that going over
// the same entries again gives the same outputs.
func (p *partition) load(ctx context.Context, keys []aggregate.Key) error {
	var cold []aggregate.Key
	for _, key := range keys {
		if s := p.slot(key); !s.loaded {
			s.loaded = true
			cold = append(cold, key)
		}
	}
	if len(cold) == 0 {
		return nil
	}
	records, err := p.lookUp(ctx, cold)
	if err != nil {
		return err
	}
	inputs, err := p.inputsOf(ctx, records)
	if errors.Is(err, logreader.ErrNotFound) {
		err = p.dropOrphans(ctx, records)
		if err == nil {
			inputs, err = p.inputsOf(ctx, records)
		}
	}
	if err != nil {
		return err
	}
	for i, r := range records {
		if err := p.restore(p.slots[cold[i]], r, inputs); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) inputsOf(ctx context.Context, records []store.Record) (map[uint64]*aggregate.Input, error) {
	inputs := map[uint64]*aggregate.Input{}
	for _, r := range records {
		for _, sequence := range r.Sequences(p.position) {
			inputs[sequence] = nil
		}
	}
	fetched, err := p.Inputs(ctx, slices.Sorted(maps.Keys(inputs)))
	if err != nil {
		return nil, err
	}
	for _, in := range fetched {
		inputs[in.Sequence] = in
	}
	return inputs, nil
}

func (p *partition) restore(s *slot, r store.Record, inputs map[uint64]*aggregate.Input) error {
	if r.Revision < s.revision {
		return fmt.Errorf("the record of %s has gone from the bucket", s.key.Review)
	}
	s.revision = r.Revision
	s.stored = len(r.Gaps)
	s.revisited = false
	trail := lists.Map(r.Sequences(p.position), func(sequence uint64) *aggregate.Input { return inputs[sequence] })
	p.cache.spare = append(p.cache.spare, s)
	if r.Revision != 0 {
		p.commits.floor = min(p.commits.floor, r.Revision)
	}
	if len(trail) == 0 {
		p.timers.set(s, aggregate.Timer{}, p.logTime)
		return nil
	}
	review, err := p.ledger.RestoreRecord(s.key, trail)
	if err != nil {
		return err
	}
	s.revisited = review != nil && review.Phase() == aggregate.Finished
	p.track(s, review)
	return nil
}

// changed notes that a review's record must be written.
func (p *partition) changed(review *aggregate.Review) {
	s := p.slots[review.Key()]
	if !s.dirty {
		s.dirty = true
		p.commits.dirty = append(p.commits.dirty, s)
	}
	if review.Phase() == aggregate.Finished {
		if summary := review.Summary(); summary.Heard == summary.Seats {
			p.commits.complete = append(p.commits.complete, s)
		}
	}
	p.track(s, review)
}

func (p *partition) track(s *slot, review *aggregate.Review) {
	var timer aggregate.Timer
	if review != nil {
		timer = review.Timer()
		p.cache.resize(s, footprint(review))
	}
	p.timers.set(s, timer, p.logTime)
}

// dropOrphans puts "none" in place of the orphans among the records that the loop is loading.
func (p *partition) dropOrphans(ctx context.Context, records []store.Record) error {
	purged, err := store.FetchAll(ctx, records, func(ctx context.Context, r store.Record) (bool, error) {
		return p.PurgeOrphan(ctx, store.RecordRef{Subject: p.RecordSubject(r.Summary.Key), Revision: r.Revision}, r.Sequences(math.MaxUint64))
	})
	for i := range records {
		if purged[i] {
			p.slots[records[i].Summary.Key].revision = 0
			records[i] = store.Record{}
		}
	}
	return err
}
