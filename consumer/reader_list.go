package consumer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
)

const (
	defaultPage = 50
	// searchBudget limits how many records one call reads, so that it stays quick in a large store.
	searchBudget = 20_000
)

// Query selects reviews. A zero field selects all.
type Query struct {
	Pipeline string
	Phase    aggregate.Phase
	// Unfinished selects every phase but aggregate.Finished.
	Unfinished bool
	Batch      string
	Policy     string
	Outcome    string
	// Gate is the decision's gate.
	Gate events.Gate
	// Standing is the gate to act on, after follow-ups and overrides. It selects no superseded attempt.
	Standing events.Gate
	Degraded bool
	// Waiting selects the reviews that wait for an answer from this role.
	Waiting events.Role
	// Search has words that must all appear in the review's id or title, in any order and any case.
	Search string

	// Limit defaults to 50.
	Limit int
	// Cursor is the previous page's Next.
	Cursor uint64
}

// Page is part of a list, with the most recently changed review first.
type Page struct {
	Reviews []aggregate.Summary
	// Next is 0 on the last page. An earlier page may be short, or empty, when few reviews match.
	Next uint64
}

// List returns a page of reviews. One that changes between two pages moves to the front, and may be missed.
func (r *Reader) List(ctx context.Context, q Query) (Page, error) {
	return r.list(ctx, q, []string{q.Pipeline})
}

// ListIn is like List, for several pipelines in place of q.Pipeline. Other pipelines' reviews do not shorten the page.
func (r *Reader) ListIn(ctx context.Context, pipelines []string, q Query) (Page, error) {
	for _, name := range pipelines {
		if err := events.CheckPipeline(name); err != nil {
			return Page{}, err
		}
	}
	if len(pipelines) == 0 {
		return Page{Reviews: []aggregate.Summary{}}, nil
	}
	q.Pipeline = ""
	return r.list(ctx, q, slices.Compact(slices.Sorted(slices.Values(pipelines))))
}

func (r *Reader) list(ctx context.Context, q Query, pipelines []string) (Page, error) {
	page := Page{Reviews: []aggregate.Summary{}}
	low, high, err := r.span(ctx, q)
	if err != nil {
		return page, err
	}
	var sources []source
	for _, name := range pipelines {
		q.Pipeline = name
		sources = append(sources, r.sources(ctx, q)...)
	}
	low = max(low, slices.MinFunc(sources, func(a, b source) int { return cmp.Compare(a.floor, b.floor) }).floor)
	limit := max(cmp.Or(q.Limit, defaultPage), 1)
	budget := searchBudget
	q.Search = strings.ToLower(q.Search)
	// A stream reads only forwards, so go back through it in ever larger windows.
	for window := uint64(4 * limit); high >= low && budget > 0; window *= 2 {
		start := high - min(window, high-low)
		matches, read, err := r.matches(ctx, q, sources, start, high)
		if err != nil {
			return page, err
		}
		for _, match := range slices.Backward(matches) {
			if len(page.Reviews) == limit {
				page.Next = match.Revision
				return page, nil
			}
			page.Reviews = append(page.Reviews, match.Summary)
		}
		high = start - 1
		budget -= read
	}
	if high >= low {
		page.Next = high
	}
	return page, nil
}

// span returns the range of bucket revisions to search.
func (r *Reader) span(ctx context.Context, q Query) (low, high uint64, err error) {
	if err := events.CheckPipelineFilter(q.Pipeline); err != nil {
		return 0, 0, err
	}
	if q.Cursor == 0 {
		if err := r.sync(ctx, q.Pipeline); err != nil {
			return 0, 0, err
		}
	}
	bucket, err := r.store.Info(ctx, r.store.Bucket)
	last := bucket.State.LastSeq
	return max(bucket.State.FirstSeq, 1), min(cmp.Or(q.Cursor, last), last), err
}

// source is a filter on the records, and a revision below which none of them can match the query.
type source struct {
	filter string
	floor  uint64
}

// sources returns what to scan. Unfinished reviews are searched partition by partition, because an idle partition's floor is far below the others.
func (r *Reader) sources(ctx context.Context, q Query) (sources []source) {
	if !q.Unfinished && q.Waiting == "" && (q.Phase == "" || q.Phase == aggregate.Finished) {
		return []source{{filter: r.store.RecordFilter(q.Pipeline)}}
	}
	for _, partition := range r.store.PartitionsOf(q.Pipeline) {
		from, _ := r.store.Checkpoint(ctx, partition) // after an error Floor is 0, so the scan starts at the beginning
		sources = append(sources, source{r.store.BucketSubject(partition, cmp.Or(q.Pipeline, "*")+".*"), from.Floor})
	}
	return sources
}

func (r *Reader) matches(ctx context.Context, q Query, sources []source, start, end uint64) (matches []store.Record, read int, err error) {
	for _, s := range sources {
		if s.floor > end {
			continue
		}
		for entry, err := range r.store.Bucket.Scan(ctx, s.filter, max(start, s.floor), end) {
			if err != nil {
				return nil, 0, err
			}
			found, err := store.ReadRecord(entry)
			if err != nil {
				return nil, 0, err
			}
			read++
			if q.selects(&found.Summary) {
				matches = append(matches, found)
			}
		}
	}
	slices.SortFunc(matches, func(a, b store.Record) int { return cmp.Compare(a.Revision, b.Revision) })
	return matches, read, nil
}

func (q *Query) selects(s *aggregate.Summary) bool {
	return allows(q.Phase, s.Phase) && allows(q.Batch, s.Batch) && allows(q.Policy, s.Policy) && allows(q.Outcome, s.Outcome) &&
		allows(q.Gate, s.Gate) && allows(q.Waiting, s.Waiting) && allows(q.Degraded, s.Degraded) &&
		allows(q.Unfinished, s.Phase != aggregate.Finished) &&
		(q.Standing == "" || q.Standing == s.StandingGate() && s.SupersededBy == "") &&
		(q.Search == "" || holdsWords(strings.ToLower(s.Review+" "+s.Title), q.Search))
}

func holdsWords(text, words string) bool {
	for word := range strings.FieldsSeq(words) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func allows[T comparable](want, have T) bool {
	var unset T
	return want == unset || want == have
}
