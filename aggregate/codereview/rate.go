package codereview

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// sources returns every judge's findings in seat order, with the paths and severities that the policy goes by.
func (r *rules) sources(h aggregate.Hearing) []events.Source {
	byJudge := map[string][]events.Source{}
	for _, source := range h.Findings() {
		byJudge[source.Judge] = append(byJudge[source.Judge], source)
	}
	var sources []events.Source
	for _, seat := range h.Seats {
		found := byJudge[seat.Judge]
		if seat.Word == wordReject {
			found = explainRejection(seat, found)
		}
		sources = append(sources, found...)
	}
	selectors := make([]selector, len(r.params.Severity))
	for i, rule := range r.params.Severity {
		selectors[i] = newSelector(rule.Tool, rule.Rule, rule.Path)
	}
	for i := range sources {
		source := &sources[i]
		if r.changes != nil {
			source.Path = r.changes.Relative(r.pathMeant(*source))
		}
		if n := slices.IndexFunc(selectors, func(s selector) bool { return s.matches(source) }); n >= 0 {
			source.Severity = r.params.Severity[n].Level
		}
	}
	return sources
}

// explainRejection keeps a rejection from getting lost. A judge that sent no finding has made one of high severity.
// One that called nothing high must have rejected over a finding that it left unrated, so those are high.
func explainRejection(seat aggregate.Seat, found []events.Source) []events.Source {
	if len(found) == 0 {
		return []events.Source{rejection(seat)}
	}
	if slices.ContainsFunc(found, isSevere) {
		return found
	}
	for i := range found {
		if found[i].Severity == "" {
			found[i].Severity = events.High
		}
	}
	return found
}

// rejection is the finding of a judge that sent none. Its index is past the end of the judge's own list.
func rejection(seat aggregate.Seat) events.Source {
	const longestTitle = 200
	v := seat.Verdict
	source := events.Source{Judge: seat.Judge, Index: len(v.Findings), Severity: events.High, Tool: v.Tool}
	reasoning := strings.Join(strings.Fields(v.Reasoning), " ")
	if reasoning == "" {
		source.Text = seat.Judge + " rejects the change and gives no reason"
		return source
	}
	source.Text = prose.Clip(reasoning, longestTitle)
	if source.Text != reasoning {
		source.Detail = v.Reasoning
	}
	return source
}

func isSevere(s events.Source) bool { return s.Severity.Rank() >= events.High.Rank() }

func isScanned(s events.Source) bool { return s.Tool != "" }

// severity is medium for a finding that its judge did not rate.
func severity(s events.Source) events.Level {
	if s.Severity == "" {
		return events.Medium
	}
	return s.Severity
}

func worst(sources []events.Source) events.Level {
	var level events.Level
	for _, source := range sources {
		if severity(source).Rank() > level.Rank() {
			level = severity(source)
		}
	}
	return level
}
