package scorecard

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

// DefaultLimit is how many reviews make a scorecard that is both quick and precise to about two points.
const DefaultLimit = 2000

// FromLog reads the selected reviews, and returns a history for each pipeline, sorted by name. A review that was
// labelled recently counts as recent, however old its decision is.
func FromLog(ctx context.Context, reader *consumer.Reader, s Selection) ([]History, error) {
	keys, partial, err := decided(ctx, reader, s)
	if err != nil {
		return nil, err
	}
	// Reduce each status at once to what the scorecard needs, because a status holds all its review's verdicts and can be large.
	found := map[aggregate.Key]History{}
	err = reader.EachStatus(ctx, keys, func(status *aggregate.Status) { found[status.Key] = historyOf(status) })
	if err != nil {
		return nil, err
	}
	histories := map[string]History{}
	for _, key := range keys {
		one, exists := found[key]
		if !exists {
			continue
		}
		h := histories[key.Pipeline]
		if len(h.Reviews) == 0 {
			h.Pass = one.Pass
		}
		h.Reviews = append(h.Reviews, one.Reviews...)
		h.Pipeline = key.Pipeline
		h.Partial = partial
		histories[key.Pipeline] = h
	}
	for _, h := range histories {
		h.SetDisputedAside(func(r *Review) bool { return r.pickedAsDisputed })
	}
	return slices.SortedFunc(maps.Values(histories), func(a, b History) int { return cmp.Compare(a.Pipeline, b.Pipeline) }), nil
}

// historyOf returns the history of one review, which has no reviews if that one cannot be scored.
func historyOf(status *aggregate.Status) (h History) {
	if status.Policy == vote.Name {
		_, h.Pass = report.StatedLabels(status.Settings)
	}
	if review, ok := FromStatus(status); ok {
		review.CodeReview = status.Policy == codereview.Name
		review.Checked = checkedFindings(status)
		h.Reviews = []Review{review}
	}
	return h
}

func decided(ctx context.Context, reader *consumer.Reader, s Selection) (keys []aggregate.Key, partial bool, err error) {
	const largestPage = 5000
	limit := s.Limit
	query := consumer.Query{Pipeline: s.Pipeline, Batch: s.Batch, Limit: min(cmp.Or(limit, largestPage), largestPage)}
	for {
		page, err := reader.List(ctx, query)
		if err != nil {
			return nil, false, err
		}
		for _, review := range page.Reviews {
			if review.Outcome == "" || review.Outcome == events.OutcomeCancelled || review.DecidedAt.Before(s.Since) {
				continue
			}
			if limit > 0 && len(keys) == limit {
				return keys, true, nil
			}
			keys = append(keys, review.Key)
		}
		query.Cursor = page.Next
		if page.Next == 0 || limit > 0 && len(keys) == limit {
			return keys, page.Next != 0, nil
		}
	}
}
