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
)

// slot is what a partition keeps in memory about one review. Every unfinished review has one.
type slot struct {
	key aggregate.Key
	// batch says that the slot belongs to a batch. Such a slot uses only revision, dirty and the timer's fields.
	batch bool
	// revision is the revision of the record in the bucket, and stored is the length of its Gaps. Both are 0 if there is no record.
	revision uint64
	stored   int
	// gaps is a copy of Record.Gaps, the review's encoded log sequences. It saves a lookup, and is kept only if this owner wrote it and it is short.
	gaps []byte
	// loaded says that the ledger knows the review, or knows that there is none.
	loaded bool
	size   int
	dirty  bool
	// revisited says that the review was finished already when it was read back.
	revisited bool
	// costly says that the review is worth keeping even when it is finished. See isCostly.
	costly   bool
	logBytes int

	timer aggregate.Timer
	wake  time.Time
	place int // its index in the timers plus 1, or 0 if it has no timer, as when it is finished
	ticks int // how many ticks have been sent for this timer
}

func (p *partition) slot(key aggregate.Key) *slot {
	s := p.slots[key]
	if s == nil {
		s = &slot{key: key}
		p.slots[key] = s
	}
	return s
}

// load brings reviews into the ledger as they were at the partition's position. An earlier owner may have written a
// record with later entries. Those are left out, so that applying them again gives the same outputs.
func (p *partition) load(ctx context.Context, keys []aggregate.Key) error {
	var cold []aggregate.Key
	for _, key := range keys {
		if p.ledger.Tombstone(key) != nil {
			continue
		}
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
	reviews, err := p.rebuild(ctx, cold, records)
	if errors.Is(err, logreader.ErrNotFound) {
		err = p.dropOrphans(ctx, records)
		if err == nil {
			reviews, err = p.rebuild(ctx, cold, records)
		}
	}
	if err != nil {
		return err
	}
	for i, r := range records {
		if err := p.install(p.slots[cold[i]], r, reviews[cold[i]]); err != nil {
			return err
		}
	}
	return nil
}

// rebuild restores reviews from the log entries that their records list. It reads each entry once and drops it when it
// is applied, so verdicts that were later replaced do not stay in memory.
func (p *partition) rebuild(ctx context.Context, keys []aggregate.Key, records []store.Record) (map[aggregate.Key]*aggregate.Review, error) {
	// Each review has a restoration of its own, because a shared one would let a later attempt change an earlier one.
	needs := map[uint64][]*aggregate.Restoration{}
	for i, r := range records {
		if r.Revision == 0 {
			continue
		}
		restoration := p.worker.config.Engine.Restoration()
		restoration.Add(keys[i], r.Each(p.position))
		for sequence := range r.Each(p.position) {
			needs[sequence] = append(needs[sequence], restoration)
		}
	}
	reviews := map[aggregate.Key]*aggregate.Review{}
	for in, err := range p.EachInputOf(ctx, p.number, slices.Sorted(maps.Keys(needs))) {
		if err != nil {
			return nil, err
		}
		for _, restoration := range needs[in.Sequence] {
			rebuilt, err := restoration.Apply(in)
			if err != nil {
				return nil, err
			}
			for _, review := range rebuilt {
				reviews[review.Key()] = review
			}
		}
		delete(needs, in.Sequence)
	}
	return reviews, nil
}

// install puts a review in the ledger. The review is nil if it has no record, or had not opened at the partition's position.
func (p *partition) install(s *slot, r store.Record, review *aggregate.Review) error {
	if r.Revision < s.revision {
		return fmt.Errorf("the record of %s has gone from the bucket", s.key.Review)
	}
	s.revision = r.Revision
	s.stored = len(r.Gaps)
	s.gaps = nil
	p.cache.spare = append(p.cache.spare, s)
	if r.Revision != 0 {
		p.commits.floor = min(p.commits.floor, r.Revision)
	}
	if review != nil {
		p.ledger.Adopt(review)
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
		s.costly = isCostly(review)
		s.logBytes = review.LogBytes()
	}
	p.timers.set(s, timer, p.logTime)
}

// dropOrphans purges the records whose log entries are gone, and replaces each of them in the slice with an empty record.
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
