package retention

import (
	"bytes"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// refusedEntry is a log entry that a pipeline's limit refused.
type refusedEntry struct {
	entry  uint64
	stored time.Time
}

// removeOverLimit removes the entries that a pipeline's limit refused. They must go before the reviews that used up the
// limit. Otherwise a replay would find the limit not reached, accept such an entry, and open a review that never existed.
//
// A refused entry changed nothing, so it can be removed separately from the review that it names.
func (s *sweep) removeOverLimit(ctx context.Context) error {
	refused, err := s.gatherOverLimit(ctx)
	if err != nil {
		return err
	}
	groups, err := store.FetchAll(ctx, refused, func(ctx context.Context, r refusedEntry) (*group, error) {
		g := &group{}
		entry, err := s.Log.Get(ctx, r.entry)
		// If the log has been recreated, this sequence may now belong to another entry.
		if err != nil || !entry.Time.Equal(r.stored) {
			return g, logreader.IgnoreNotFound(err)
		}
		g.Log = []uint64{r.entry}
		return g, nil
	})
	groups = slices.DeleteFunc(groups, func(g *group) bool { return g == nil || g.stays() })
	if err != nil || len(groups) == 0 {
		return err
	}
	return s.removeInSteps(ctx, groups)
}

// gatherOverLimit finds the refused entries that are due for removal. It measures an entry's age from the start of the minute in which
// it was stored. Each review that used up the limit has an event in that minute or later, so none of them expires before the entry.
func (s *sweep) gatherOverLimit(ctx context.Context) (refused []refusedEntry, err error) {
	for notice, err := range s.Notices.Scan(ctx, s.NS.Filter("refused", ""), 1, math.MaxUint64) {
		if err != nil {
			return nil, err
		}
		refusal, stored, found := readOverLimit(notice)
		ours := found && s.PartitionOf(refusal.Pipeline) == s.Partition && refusal.Sequence <= s.committed
		if ours && s.expired(refusal.Pipeline, stored.Truncate(time.Minute)) {
			refused = append(refused, refusedEntry{entry: refusal.Sequence, stored: stored})
		}
	}
	return refused, nil
}

// readOverLimit parses a notice. If it reports a refusal by a limit, it returns that refusal and when the refused entry was stored.
func readOverLimit(notice logreader.Entry) (refusal events.Refusal, stored time.Time, found bool) {
	var event events.Event
	found = bytes.Contains(notice.Body, []byte(events.OverLimit)) &&
		event.UnmarshalJSON(notice.Body) == nil && event.DataAs(&refusal) == nil && refusal.Code == events.OverLimit
	return refusal, event.Time, found
}
