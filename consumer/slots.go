package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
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
			s.loaded, cold = true, append(cold, key)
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
		if err = p.dropOrphans(ctx, records); err == nil {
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

func (p *partition) inputsOf(ctx context.Context, records []record) (map[uint64]*aggregate.Input, error) {
	inputs := map[uint64]*aggregate.Input{}
	for _, r := range records {
		for _, sequence := range r.sequences(p.position) {
			inputs[sequence] = nil
		}
	}
	book := p.cache.rulebook
	if book != nil {
		delete(inputs, book.Sequence)
	}
	fetched, err := p.inputs(ctx, slices.Sorted(maps.Keys(inputs)))
	if err != nil {
		return nil, err
	}
	if book != nil {
		inputs[book.Sequence] = book
	}
	for _, in := range fetched {
		if inputs[in.Sequence] = in; in.IsRulebook() {
			p.cache.rulebook = in
		}
	}
	return inputs, nil
}

func (p *partition) restore(s *slot, r record, inputs map[uint64]*aggregate.Input) error {
	if r.revision < s.revision {
		return fmt.Errorf("the record of %s has gone from the bucket", s.key.Review)
	}
	s.revision, s.stored, s.revisited = r.revision, len(r.Gaps), false
	var trail []*aggregate.Input
	for _, sequence := range r.sequences(p.position) {
		trail = append(trail, inputs[sequence])
	}
	p.cache.spare = append(p.cache.spare, s)
	if r.revision != 0 {
		p.commits.floor = min(p.commits.floor, r.revision)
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
		s.dirty, p.commits.dirty = true, append(p.commits.dirty, s)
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
