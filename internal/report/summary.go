package report

import (
	"strconv"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Summary returns a decision in one plain line for a list, without the review's
// name: "needs revision (degraded) · 2 approve, 2 reject · 5 findings, 3 to fix".
func Summary(d *events.Decision) string {
	l := layoutOf(d)
	if l.counts == nil {
		l.counts = []string{tally(d, Phrase), findingCount(d.Findings)}
	}
	parts := append([]string{markDegraded(d, Phrase(d.Outcome)), l.result}, l.counts...)
	return wording.Clip(Plain(Join(" · ", parts...)), 200)
}

func markDegraded(d *events.Decision, outcome string) string {
	if d.Degraded {
		return outcome + " (degraded)"
	}
	return outcome
}

func findingCount(findings []events.Point) string {
	if len(findings) == 0 {
		return ""
	}
	text := wording.Count(len(findings), "finding")
	if must := lists.Count(findings, mustFix); must > 0 {
		text += ", " + strconv.Itoa(must) + " to fix"
	}
	return text
}

func mustFix(p events.Point) bool { return p.MustFix }
