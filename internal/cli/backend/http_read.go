package backend

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"strconv"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard"
	"github.com/gavel/gavel/internal/server/view"
)

// largestPage is the most entries that the API returns in one page.
const largestPage = 1000

func withoutEmpty(query url.Values) url.Values {
	maps.DeleteFunc(query, func(_ string, values []string) bool { return values[0] == "" })
	return query
}

// formatTime returns "" for the zero time.
func formatTime(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.RFC3339Nano)
}

// Show implements Backend.
func (h *HTTP) Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	status, err := call[aggregate.Status](ctx, h, about(pipeline, "reviews", review, ""))
	if err != nil {
		return nil, orMissing(err, consumer.ErrNoReview)
	}
	return &status, nil
}

// List implements Backend.
func (h *HTTP) List(ctx context.Context, q consumer.Query) (consumer.Page, error) {
	if err := events.CheckPipelineFilter(q.Pipeline); err != nil {
		return consumer.Page{}, err
	}
	query := url.Values{
		"phase": {string(q.Phase)}, "batch": {q.Batch}, "policy": {q.Policy}, "outcome": {q.Outcome}, "gate": {string(q.Gate)},
		"standing": {string(q.Standing)}, "waiting": {string(q.Waiting)}, "search": {q.Search}, "cursor": {strconv.FormatUint(q.Cursor, 10)},
	}
	if q.Limit > 0 {
		query.Set("limit", strconv.Itoa(min(q.Limit, largestPage)))
	}
	if q.Unfinished {
		query.Set("phase", "unfinished")
	}
	if q.Degraded {
		query.Set("degraded", "true")
	}
	return call[consumer.Page](ctx, h, request{path: pipelinePath(q.Pipeline) + "/reviews", query: withoutEmpty(query)})
}

// Batch implements Backend.
func (h *HTTP) Batch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	found, err := call[events.Batch](ctx, h, about(pipeline, "batches", batch, ""))
	if err != nil {
		return nil, orMissing(err, consumer.ErrNoBatch)
	}
	return &found, nil
}

// ListBatches implements Backend.
func (h *HTTP) ListBatches(ctx context.Context, pipeline string) ([]*events.Batch, error) {
	type page struct {
		Batches []*events.Batch `json:"batches"`
		More    bool            `json:"more"`
	}
	if err := events.CheckPipelineFilter(pipeline); err != nil {
		return nil, err
	}
	found, err := call[page](ctx, h, request{path: pipelinePath(pipeline) + "/batches", query: url.Values{"limit": {strconv.Itoa(largestPage)}}})
	if found.More {
		h.warn("with --url, only the newest %d batches are read", largestPage)
	}
	return found.Batches, err
}

// BatchDecisions implements Backend.
func (h *HTTP) BatchDecisions(ctx context.Context, batch *events.Batch) iter.Seq2[*events.Decision, error] {
	return lines[events.Decision](ctx, h, about(batch.Pipeline, "batches", batch.Batch, "/decisions"))
}

// Pipeline implements Backend.
func (h *HTTP) Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error) {
	found, err := h.Settings(ctx, name)
	if hasCode(err, string(consumer.NoSettings)) {
		err = nil
	}
	if found.Settings == nil {
		return aggregate.Pipeline{}, err
	}
	return *found.Settings, err
}

// Settings implements Backend.
func (h *HTTP) Settings(ctx context.Context, name string) (consumer.PipelineVersion, error) {
	found, err := call[view.PipelineVersion](ctx, h, request{path: pipelinePath(name) + "/settings"})
	return found.Plain(), err
}

// SettingsHistory implements Backend.
func (h *HTTP) SettingsHistory(ctx context.Context, name string) ([]consumer.PipelineVersion, error) {
	return h.versions(ctx, pipelinePath(name)+"/settings/history")
}

// AllSettings implements Backend.
func (h *HTTP) AllSettings(ctx context.Context) ([]consumer.PipelineVersion, error) {
	return h.versions(ctx, "/v1/settings")
}

func (h *HTTP) versions(ctx context.Context, path string) ([]consumer.PipelineVersion, error) {
	found, err := call[view.PipelineVersions](ctx, h, request{path: path})
	return lists.Map(found.Versions, view.PipelineVersion.Plain), err
}

// Histories implements Backend.
func (h *HTTP) Histories(ctx context.Context, selection scorecard.Selection) (all []scorecard.History, err error) {
	query := withoutEmpty(url.Values{
		"pipeline": {selection.Pipeline}, "batch": {selection.Batch}, "since": {formatTime(selection.Since)}, "reviews": {strconv.Itoa(selection.Limit)},
	})
	for history, err := range lines[scorecard.History](ctx, h, request{path: "/v1/ballots", query: query}) {
		if err != nil {
			return nil, err
		}
		all = append(all, *history)
	}
	return all, nil
}

// Audit implements Backend.
func (h *HTTP) Audit(ctx context.Context, s audit.Selection) (audit.Source, func(), error) {
	query := withoutEmpty(url.Values{"pipeline": {s.Pipeline}, "review": {s.Review}, "since": {formatTime(s.Since)}, "until": {formatTime(s.Until)}})
	response, err := h.do(ctx, request{path: "/v1/export", query: query})
	if err != nil {
		return nil, nil, orMissing(err, audit.ErrNothing)
	}
	defer func() { _ = response.Body.Close() }()
	return audit.Fetch(response.Body)
}
