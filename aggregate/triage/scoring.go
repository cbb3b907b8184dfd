package triage

import (
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Truth implements aggregate.Scorer. It returns "", so that every label is read as pass or fail and compared with the gate.
func (*rules) Truth(string) string { return "" }

// Result lists the items' routes, so that a judge who changes one counts as decisive.
func (*rules) Result(d *events.Decision) string {
	var detail Detail
	_ = json.Unmarshal(d.Detail, &detail) // A detail that was cut has fewer routes.
	routes := lists.Map(detail.Items, func(item RoutedItem) string { return string(item.Route) })
	return strings.Join(routes, " ")
}

// Vote gives nothing, because a judge votes on each item and not on the review.
func (*rules) Vote(*events.Verdict, string) (vote, answer string) { return "", "" }
