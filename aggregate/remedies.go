package aggregate

import (
	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// linkSuggestions marks each suggestion that proposes a fix for a finding, so that a report can show the two as one point.
func (rs *ruleset) linkSuggestions(findings, suggestions []events.Point) {
	if len(findings) == 0 || len(suggestions) == 0 {
		return
	}
	problems, findingOf := wordings(findings)
	remedies, suggestionOf := wordings(suggestions)
	for i, answered := range rs.merger.Remedies(problems, remedies) {
		if s := &suggestions[suggestionOf[i]]; answered >= 0 && s.Addresses == "" {
			s.Addresses = findings[findingOf[answered]].ID
		}
	}
}

// wordings lists every source of the points, and the index of the point that each belongs to.
func wordings(points []events.Point) (items []merge.Item, owners []int) {
	count := 0
	for i := range points {
		count += len(points[i].Sources)
	}
	items = make([]merge.Item, 0, count)
	owners = make([]int, 0, count)
	for i := range points {
		for _, s := range points[i].Sources {
			items = append(items, merge.Item{Judge: s.Judge, Title: s.Text, Path: s.Path, Line: s.Line})
			owners = append(owners, i)
		}
	}
	return items, owners
}
