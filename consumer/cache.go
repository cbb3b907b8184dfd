package consumer

import (
	"sync/atomic"
	"time"

	"github.com/gavel/gavel/aggregate"
)

// defaultBudget is how many bytes of reviews one worker keeps in memory. An open review that is evicted keeps only its
// slot, and is read back from the log when an event needs it.
const defaultBudget = 64 << 20

// A level is a percentage of the budget.
type level int64

const (
	lowWater     level = 75  // Eviction stops.
	highWater    level = 100 // Reviews are evicted after each commit.
	commitNow    level = 150 // A commit starts at once.
	pauseReading level = 200 // Reading waits for the commit.
)

// budget is the memory for reviews that all of a worker's partitions share.
type budget struct {
	bytes int64
	used  atomic.Int64
}

// footprint estimates a review's memory: its parsed events, and its seats, rules and history.
func footprint(review *aggregate.Review) int { return review.Size() + 2560 }

// isCostly reports whether a review is slow to read back and may be
// needed again, for a label or for the next attempt in a long chain.
func isCostly(review *aggregate.Review) bool {
	const costlyBytes = 128 << 10
	return review.LogBytes() >= costlyBytes && review.Summary().SupersededBy == ""
}

// cache tracks what one partition's ledger holds.
type cache struct {
	bytes int64
	// budget is shared with up to this many partitions.
	budget     *budget
	partitions int
	// spare lists the slots to consider for eviction after the next commit.
	spare []*slot
	// peekAfter is the earliest time to try Bucket.Peek again after it has failed.
	peekAfter time.Time
}

// beyond reports whether the worker's memory use is above a level, and this partition's is above its equal share of
// that level. Both must be true, so a busy partition may use memory that the others do not need.
func (c *cache) beyond(l level) bool {
	limit := c.budget.bytes * int64(l) / 100
	return c.budget.used.Load() > limit && c.bytes*int64(c.partitions) > limit
}

func (c *cache) resize(s *slot, size int) {
	growth := int64(size - s.size)
	c.bytes += growth
	s.size = size
	c.budget.used.Add(growth)
}

// evict frees memory. It may run only between commits, when every clean slot matches its record.
func (p *partition) evict() {
	for _, s := range p.cache.spare {
		// Keep a finished review that had to be read back, because one resent event is often followed by more.
		if s.place == 0 && !s.revisited && !s.costly {
			p.unload(s)
		}
	}
	p.cache.spare = nil
	if !p.cache.beyond(highWater) {
		return
	}
	// Finished reviews go first, because an open one is sure to be needed again. Large open
	// reviews go last, because they tend to get many events, and would be read back for each.
	const large = 1 << 20
	p.evictTo(lowWater, func(s *slot) bool { return s.place == 0 && !s.costly })
	p.evictTo(lowWater, func(s *slot) bool { return s.place == 0 })
	p.evictTo(lowWater, func(s *slot) bool { return s.logBytes < large })
	p.evictTo(commitNow, func(*slot) bool { return true })
}

func (p *partition) evictTo(l level, may func(*slot) bool) {
	for _, s := range p.slots {
		if !p.cache.beyond(l) {
			return
		}
		if may(s) {
			p.unload(s)
		}
	}
}

func (p *partition) unload(s *slot) {
	if s.dirty || !s.loaded {
		return
	}
	p.ledger.Forget(s.key)
	p.cache.resize(s, 0)
	s.loaded = false
	if s.place == 0 {
		delete(p.slots, s.key)
	}
}
