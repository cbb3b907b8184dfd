package codereview

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// sources returns every judge's findings in seat order, with the paths and severities that the policy goes by.
func (r *rules) sources(h aggregate.Hearing) []events.Source {
	var sources []events.Source
	for _, seat := range h.Seats {
		found := h.FindingsOf(seat)
		if seat.Word == wordReject {
			found = explainRejection(seat, found)
		}
		sources = append(sources, found...)
	}
	selectors := lists.Map(r.params.Severity, func(rule SeverityRule) selector { return newSelector(rule.Tool, rule.Rule, rule.Path) })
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

// explainRejection makes sure that a rejection shows up as a finding. A judge that rejects with no findings is given a high
// one. If it sent findings but rated none high or worse, its unrated ones are taken to be the reason, and become high.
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
	reasoning := oneLine(v.Reasoning)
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
func severity(s events.Source) events.Level { return cmp.Or(s.Severity, events.Medium) }

func compareSeverity(a, b events.Source) int { return severity(a).Rank() - severity(b).Rank() }

// worst returns the worst severity of one source or more.
func worst(sources []events.Source) events.Level {
	return severity(slices.MaxFunc(sources, compareSeverity))
}
