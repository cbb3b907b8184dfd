package aggregate

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// matchDismissals gives, for each finding, the index of the dismissed point that sets it aside, or -1.
//
// A dismissal sets aside at most one finding. The earlier attempt's undismissed findings (standing) are matched too. So
// if a scanner gave the same message twice and the dismissed one is fixed, the dismissal does not move to the other.
func matchDismissals(merger merge.Rules, dismissed, standing, findings []events.Point) []int {
	matches := merger.Match(mergeItems(slices.Concat(dismissed, standing)), mergeItems(findings))
	dismissalOf := slices.Repeat([]int{-1}, len(findings))
	for n, i := range matches[:len(dismissed)] {
		if i >= 0 && dismissalOf[i] < 0 && covers(&dismissed[n], &findings[i]) {
			dismissalOf[i] = n
		}
	}
	return dismissalOf
}

// covers reports whether a dismissal applies to every source of a finding. If one source says something new or more
// severe, the finding stays listed, however well the others match.
func covers(dismissed, finding *events.Point) bool {
	known := []merge.Item{{Title: dismissed.Title, Path: dismissed.Path, Line: dismissed.Line}}
	if len(dismissed.Sources) > 0 {
		known = placedSources(dismissed)
	}
	ceiling := cmp.Or(worstSeverity(dismissed.Sources), dismissed.Priority)
	if ceiling != "" && worstSeverity(finding.Sources).Rank() > ceiling.Rank() {
		return false
	}
	return merge.Covers(known, placedSources(finding))
}

// placedSources lists a point's sources. One that names no file is taken to be at the point's place.
func placedSources(p *events.Point) []merge.Item {
	items := sourceItems(p.Sources)
	for i := range items {
		if items[i].Path == "" && p.Path != "" {
			items[i].Path = p.Path
			items[i].Line = p.Line
		}
	}
	return items
}

// withListedPlace takes a point that was dismissed by title alone, and adds the place and severity of the finding with
// that title. Without them the dismissal would also apply to the same words in any other file.
func withListedPlace(dismissed events.Point, findings []events.Point) events.Point {
	i := slices.IndexFunc(findings, func(p events.Point) bool { return sameFinding(&dismissed, &p) })
	if i < 0 || dismissed.Path != "" || len(dismissed.Sources) > 0 {
		return dismissed
	}
	listed := &findings[i]
	dismissed.Path = listed.Path
	dismissed.Line = listed.Line
	dismissed.Priority = cmp.Or(dismissed.Priority, worstSeverity(listed.Sources), listed.Priority)
	return dismissed
}

func worstSeverity(sources []events.Source) events.Level {
	var worst events.Level
	for _, source := range sources {
		if source.Severity.Rank() > worst.Rank() {
			worst = source.Severity
		}
	}
	return worst
}

// sameFinding reports whether two points are the very same finding. An id is a short hash, which two findings can
// share by chance or by design, so it is never enough.
func sameFinding(a, b *events.Point) bool {
	if a.ID != "" && b.ID != "" && a.ID != b.ID || events.Fold(a.Title) != events.Fold(b.Title) {
		return false
	}
	return a.Path == "" || b.Path == "" || a.Path == b.Path && a.Line == b.Line
}
