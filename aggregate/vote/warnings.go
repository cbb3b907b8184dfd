package vote

import (
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// warned adds a warning to a ruling's detail, and to its reason, which every report prints.
func warned(ruling aggregate.Ruling, warning string) aggregate.Ruling {
	detail, _ := ruling.Detail.(Detail)
	detail.Warnings = append(detail.Warnings, warning)
	ruling.Detail = detail
	ruling.Reason += " " + warning
	return ruling
}

// warn adds the warnings of a vote on labels. They name no label, so that a batch can list each one once.
func (l passList) warn(ruling aggregate.Ruling, h aggregate.Hearing) aggregate.Ruling {
	detail, _ := ruling.Detail.(Detail)
	if l == nil && ruling.Gate == events.GatePass && meaningOf(detail.Label) == class {
		ruling = warned(ruling, "No pass list was given, so a label that is not a known refusal passes the gate; set params.pass to the labels that should.")
	}
	said := func(word string) bool {
		return slices.ContainsFunc(h.Seats, func(s aggregate.Seat) bool {
			return s.Verdict != nil && spelling(events.Fold(s.Verdict.Verdict)) == word
		})
	}
	anyFailed := slices.ContainsFunc(h.Seats, func(s aggregate.Seat) bool { return s.Status == events.Failed })
	if anyFailed && said(events.VerdictFailed) && (said("passed") || l["passed"]) {
		const warning = `Beside "passed", note that "failed" means a judge that broke down, and is no vote; to vote against, send "fail".`
		ruling = warned(ruling, warning)
		if h.Short {
			// The core replaces the reason of a review that lacks votes, so put the warning in the next steps too.
			ruling.NextSteps = append(ruling.NextSteps, warning)
		}
	}
	return ruling
}
