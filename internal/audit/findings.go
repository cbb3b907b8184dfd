package audit

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// mergedPoints is a decision's findings, suggestions and strengths, as JSON values.
type mergedPoints struct {
	Findings    []any `json:"findings"`
	Suggestions []any `json:"suggestions"`
	Strengths   []any `json:"strengths"`
	Resolved    []any `json:"resolved"`
	Dismissed   []any `json:"dismissed"`
}

// checkFindings compares the merged points of a decision whose figures match. Under the latest rules, a difference means an edit.
// Decisions under earlier rules are skipped, because their policy may have called aggregate.Merge, which can change between releases.
func (r *replay) checkFindings(ctx context.Context, s *stored, e *expected) ([]Problem, error) {
	var q inquiry
	if err := q.gather(ctx, &r.pass, s.Key, e); err != nil {
		return nil, err
	}
	decision, decided := q.replayed.Data.(*events.Decision)
	if !decided || decision.RulesVersion != aggregate.RulesVersion {
		return nil, nil
	}
	event, err := q.replayed.Event()
	if err != nil {
		return nil, err
	}
	replayed, err := pointsIn(event)
	if err != nil {
		return nil, err
	}
	problem := problemf(AlteredDecision, "The events are intact, but the stored decision's findings are not the ones that they give.")
	stored, unreadable := pointsIn(s.event)
	if unreadable != nil {
		return []Problem{problem}, nil //nolint:nilerr // This is what the replay found, not a failure of it.
	}
	problem.Differences, err = differences(stored, replayed, e.Large && s.truncated())
	if err != nil || len(problem.Differences) == 0 {
		return nil, err
	}
	return []Problem{problem}, nil
}

// pointsIn returns the comparable form of a decision's points, without the sentences that gavel words itself.
func pointsIn(event events.Event) ([]byte, error) {
	var points mergedPoints
	if err := json.Unmarshal(event.Data, &points, tolerant); err != nil {
		return nil, err
	}
	strip([]any{points.Findings, points.Resolved, points.Dismissed}, []string{"why"})
	return json.Marshal(points, tolerant)
}
