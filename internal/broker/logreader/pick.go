package logreader

import (
	"context"
	"iter"
)

// pickBytes limits each pull of a Pick, so that many concurrent calls do not overload the connection.
const pickBytes = 2 << 20

// Pick yields the messages at these sequences, in order. They must be sorted, and match filter. It reads all that
// matches between them, so for many sequences that lie close together it is much cheaper than a Get for each.
//
// It is only a shortcut. It ends early at anything unexpected, and the caller must Get the rest.
func (s *Stream) Pick(ctx context.Context, filter string, sequences []uint64) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		left := sequences
		c, err := s.newCursor(ctx, filter, left[0], left[len(left)-1])
		if err != nil {
			return
		}
		defer c.close()
		c.maxBytes = pickBytes
		c.wanted = func() uint64 { return uint64(len(left)) }
		_ = c.pump(ctx, func(batch Batch, _ error) bool {
			for _, entry := range batch.Entries {
				if entry.Sequence < left[0] {
					continue
				}
				if entry.Sequence > left[0] || !yield(entry) || len(left) == 1 {
					return false
				}
				left = left[1:]
			}
			return batch.Pending > 0 && !batch.Idle
		})
	}
}
