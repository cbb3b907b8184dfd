package aggregate

import (
	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// linkSuggestions marks each suggestion that answers a finding, so that a report can show the two as one point.
func (rs *ruleset) linkSuggestions(findings, suggestions []events.Point) {
	if len(findings) == 0 || len(suggestions) == 0 {
		return
	}
	problems, problemOf := wordings(findings)
	mends, mendOf := wordings(suggestions)
	for i, answered := range rs.merger.Remedies(problems, mends) {
		if s := &suggestions[mendOf[i]]; answered >= 0 && s.Addresses == "" {
			s.Addresses = findings[problemOf[answered]].ID
		}
	}
}

// wordings lists every source of the points, and the index of the point that each belongs to.
func wordings(points []events.Point) (items []merge.Item, pointOf []int) {
	count := 0
	for i := range points {
		count += len(points[i].Sources)
	}
	items, pointOf = make([]merge.Item, 0, count), make([]int, 0, count)
	for i := range points {
		for _, s := range points[i].Sources {
			items, pointOf = append(items, merge.Item{Judge: s.Judge, Title: s.Text, Path: s.Path, Line: s.Line}), append(pointOf, i)
		}
	}
	return items, pointOf
}
