package logreader

import (
	"context"
	"errors"
	"iter"
	"math"
)

// Next is a start that means the first message that is stored from now on.
const Next uint64 = math.MaxUint64

// Batch is the messages that were ready at one moment. It may be empty.
type Batch struct {
	Entries []Entry
	// Pending is how many matching messages the server had beyond these.
	Pending uint64
	// Resume is the start from which another Follow would go on.
	Resume uint64
	// Idle says that nothing has come for about a second.
	Idle bool
}

// Follow yields each message that matches filter, from the sequence start, once
// and in order, until ctx ends. It recovers from lost messages and leader changes.
// An error ends it.
func (s *Stream) Follow(ctx context.Context, filter string, start uint64) iter.Seq2[Batch, error] {
	return s.follow(ctx, filter, start, math.MaxUint64)
}

// Scan yields the matching messages from start to end, inclusive. It stops early
// at the last one that the server it reads has, which may be a replica that lags.
func (s *Stream) Scan(ctx context.Context, filter string, start, end uint64) iter.Seq2[Entry, error] {
	return s.until(ctx, filter, start, end, func(b Batch) bool { return b.Pending == 0 })
}

// Through is like Scan for an end that is known to match filter: it waits for a replica to catch up.
func (s *Stream) Through(ctx context.Context, filter string, start, end uint64) iter.Seq2[Entry, error] {
	return s.until(ctx, filter, start, end, func(b Batch) bool {
		if !b.Idle {
			return false
		}
		_, err := s.Get(ctx, end)
		return errors.Is(err, ErrNotFound)
	})
}

// ToEnd yields the matching messages from start through the last one that the stream's leader has now.
func (s *Stream) ToEnd(ctx context.Context, filter string, start uint64) iter.Seq2[Entry, error] {
	end, err := s.SequenceOfLast(ctx, filter)
	if err != nil {
		return func(yield func(Entry, error) bool) { yield(Entry{}, err) }
	}
	return s.Through(ctx, filter, start, end)
}

func (s *Stream) until(ctx context.Context, filter string, start, end uint64, over func(Batch) bool) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if end < max(start, 1) {
			return
		}
		for batch, err := range s.follow(ctx, filter, start, end) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range batch.Entries {
				if entry.Sequence > end || !yield(entry, nil) || entry.Sequence == end {
					return
				}
			}
			if over(batch) {
				return
			}
		}
	}
}

func (s *Stream) follow(ctx context.Context, filter string, start, end uint64) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		next := max(start, 1)
		for {
			c, err := s.newCursor(ctx, filter, next, end)
			if err == nil {
				err = c.pump(ctx, yield)
				next = c.next
				c.close()
			}
			if !errors.Is(err, errLost) {
				if err != nil {
					yield(Batch{}, err)
				}
				return
			}
		}
	}
}
