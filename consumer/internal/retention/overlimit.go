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

// removeOverLimit removes the entries that a limit refused, before any review that filled that limit can go.
// Without those reviews the log would have room for the entry, and a replay would open a review with it.
//
// Such an entry changed nothing, so it can go apart from the review that it names.
func (s *sweep) removeOverLimit(ctx context.Context) error {
	refused, err := s.gatherOverLimit(ctx)
	if err != nil {
		return err
	}
	groups, err := store.FetchAll(ctx, refused, func(ctx context.Context, r refusedEntry) (*group, error) {
		g := &group{}
		entry, err := s.Log.Get(ctx, r.entry)
		// If the log was made anew, the sequence may be another entry's by now.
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

// gatherOverLimit finds the refused entries that were stored in a minute whose start has expired.
// Each review that filled a limit has an event in that minute or later, so none of those reviews expires sooner.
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

// readOverLimit returns the refusal that a notice tells of, and when the refused entry was stored, if a limit refused it.
func readOverLimit(notice logreader.Entry) (refusal events.Refusal, stored time.Time, found bool) {
	var event events.Event
	found = bytes.Contains(notice.Body, []byte(events.OverLimit)) &&
		event.UnmarshalJSON(notice.Body) == nil && event.DataAs(&refusal) == nil && refusal.Code == events.OverLimit
	return refusal, event.Time, found
}
