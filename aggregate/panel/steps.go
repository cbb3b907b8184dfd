package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// mostSteps is how many findings the next steps name. The decision lists them all.
const mostSteps = 5

func nextSteps(r *aggregate.Ruling, d *Detail) []string {
	pressing := lists.Filter(r.Findings, func(p events.Point) bool { return urgent(&p) })
	switch r.Outcome {
	case Approved:
		return implementSteps(pressing, r.Suggestions, d)
	case NeedsRevision:
		return reviseSteps(pressing, d)
	case Rejected:
		return redesignSteps(pressing, r.Suggestions, d)
	default:
		return []string{"Run the review again under a new id, once the judges without a vote can give one."}
	}
}

func implementSteps(pressing, suggestions []events.Point, d *Detail) []string {
	steps := []string{"Ready to implement."}
	steps = appendPoints(steps, "While building, address", pressing)
	if len(d.Conditional) > 0 {
		steps = append(steps, "Before launch, meet the conditions set by "+prose.List(d.Conditional)+".")
	}
	steps = appendUnexplained(steps, pressing, d)
	return appendAdvice(steps, "Consider the improvements recommended by ", suggestions)
}

func reviseSteps(pressing []events.Point, d *Detail) []string {
	steps := appendPoints([]string{"Revise the proposal and resubmit."}, "Address", pressing)
	steps = appendUnexplained(steps, pressing, d)
	return append(steps, "Submit the new version as a revision of this review, to see which findings are resolved.")
}

func redesignSteps(pressing, suggestions []events.Point, d *Detail) []string {
	steps := []string{"A fundamental redesign is needed."}
	if len(d.Approving) == 0 {
		steps[0] = "A fundamental redesign is needed: start again with a different approach."
	}
	steps = appendPoints(steps, "Resolve", pressing)
	steps = appendUnexplained(steps, pressing, d)
	steps = appendAdvice(steps, "Build on the approach recommended by ", suggestions)
	return append(steps, "Consult the team before resubmitting, and consider breaking the work into smaller proposals.")
}

func appendPoints(steps []string, verb string, points []events.Point) []string {
	const longest = 200
	for i := range points[:min(len(points), mostSteps)] {
		title := strings.TrimSuffix(prose.Clip(points[i].Title, longest), ".")
		steps = append(steps, verb+": "+title+" ("+strings.Join(points[i].Judges, ", ")+").")
	}
	if len(points) > mostSteps {
		steps = append(steps, fmt.Sprintf("Then take the %d more of critical or high priority, in the order listed.", len(points)-mostSteps))
	}
	return steps
}

// appendAdvice names those who made suggestions. The suggestions are optional, so they are not steps of their own.
func appendAdvice(steps []string, lead string, suggestions []events.Point) []string {
	var judges []string
	for _, p := range suggestions {
		judges = lists.AppendNew(judges, p.Judges...)
	}
	if len(judges) == 0 {
		return steps
	}
	return append(steps, lead+prose.List(judges)+".")
}

// appendUnexplained adds a step about the judges who rejected but raised no high or critical finding.
func appendUnexplained(steps []string, pressing []events.Point, d *Detail) []string {
	judges := lists.Filter(d.Rejecting, func(judge string) bool {
		return !slices.ContainsFunc(pressing, func(p events.Point) bool { return slices.Contains(p.Judges, judge) })
	})
	if len(judges) == 0 {
		return steps
	}
	return append(steps, "Answer the objection of "+prose.List(judges)+", who rejected without listing a finding.")
}
