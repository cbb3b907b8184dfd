package codereview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

var standingOrder = []events.Standing{
	events.StandingReported, events.StandingUnconfirmed, events.StandingRefuted, events.StandingIgnored, events.StandingOutOfScope,
}

// rank puts the reported findings first, which also makes them the last to go when a decision is cut to fit a
// message. Within a severity, a security finding leads, and one that only a linter raised comes last.
func rank(findings []events.Point) {
	slices.SortStableFunc(findings, func(a, b events.Point) int {
		if order := cmp.Or(
			slices.Index(standingOrder, a.Standing)-slices.Index(standingOrder, b.Standing),
			b.Priority.Rank()-a.Priority.Rank(),
		); order != 0 {
			return order
		}
		return cmp.Or(risk(&b)-risk(&a), cmp.Compare(b.Confidence, a.Confidence), len(b.Judges)-len(a.Judges))
	})
}

func risk(p *events.Point) int {
	switch {
	case slices.ContainsFunc(p.Sources, func(s events.Source) bool { return strings.Contains(events.Fold(s.Category), "security") }):
		return 2
	case slices.ContainsFunc(p.Sources, func(s events.Source) bool { return !isScanned(s) }):
		return 1
	default:
		return 0
	}
}
