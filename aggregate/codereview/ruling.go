package codereview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

func (a *assessment) ruling() aggregate.Ruling {
	h := a.hearing
	detail := a.detail()
	findings := slices.Clone(a.findings)
	for i := range findings {
		findings[i].MustFix = a.blocking(&findings[i])
		detail.Counts.add(&findings[i])
	}
	rank(findings)
	ruling := aggregate.Ruling{
		Outcome: Approved, Gate: events.GatePass, Reason: a.reason(detail.Counts),
		Findings:    findings,
		Suggestions: aggregate.Rank(h.Merge(h.Suggestions())),
		Strengths:   aggregate.Rank(h.Merge(h.Strengths())),
		Detail:      detail,

		WeighsDismissals: true,
		Dismissed:        a.dismissed,
	}
	switch {
	case detail.Counts.Blocking > 0:
		ruling.Outcome = ChangesRequested
		ruling.Gate = events.GateFail
		ruling.Conclusive = true
	case h.Short || a.lostJudge():
		ruling.Outcome = events.OutcomeNoDecision
		ruling.Gate = events.GateNone
		ruling.Reason = "Nothing found so far blocks, but one finding from a judge that was not heard could."
		ruling.NextSteps = []string{"Find out why votes are missing, then run the review again under a new id."}
		if !h.Short {
			ruling.NextSteps = append(ruling.NextSteps, "To let a review pass without every judge, state a quorum.")
		}
	case detail.Counts.Reported > 0:
		ruling.Outcome = Commented
	}
	if len(a.expired) > 0 {
		ruling.NextSteps = append(ruling.NextSteps, "Renew or remove "+wording.Count(len(a.expired), "expired ignore rule")+".")
	}
	return ruling
}

func (a *assessment) detail() *Detail {
	detail := &Detail{
		FailOn: a.params.FailOn, Scope: ScopeAll, Panel: a.panel, Needed: needed(a.panel),
		Verification: a.verification, Expired: a.expired, Counts: Counts{Dismissed: len(a.dismissed)},
	}
	if a.changes != nil {
		detail.Scope = a.params.Scope
		detail.ChangedFiles = len(a.changes.Files)
	}
	return detail
}

func (a *assessment) blocking(p *events.Point) bool {
	return p.Standing == events.StandingReported && a.params.blocks(p.Priority)
}

// lostJudge reports whether a judge failed or never answered, unless the user has allowed that. The other judges cannot
// make up for it, because a single finding is enough to block. An abstention is a deliberate answer, so it does not count.
func (a *assessment) lostJudge() bool {
	return !a.toleratesLoss && slices.ContainsFunc(a.hearing.Seats, func(seat aggregate.Seat) bool {
		return seat.Status == events.Failed || seat.Status == events.Missing
	})
}

func (a *assessment) reason(c Counts) string {
	bar := string(a.params.FailOn)
	if a.params.FailOn != events.Critical {
		bar += " or worse"
	}
	var reason string
	switch {
	case c.Blocking == 1:
		reason = "1 reported finding is " + bar + "."
	case c.Blocking > 1:
		reason = fmt.Sprintf("%d reported findings are %s.", c.Blocking, bar)
	case c.Reported == 0:
		reason = "No finding is reported."
	case a.params.FailOn == FailOnNone:
		reason = "No finding blocks, because fail_on is none."
	default:
		reason = "No reported finding is " + bar + "."
	}
	if v := a.verification; v != nil && v.Problem != "" {
		reason += " " + v.Problem
	}
	return reason
}

// because is prose.Sentence with the cause clipped, and put on one line.
func because(statement, cause string) string {
	const longest = 500
	return prose.Sentence(statement, prose.Clip(oneLine(cause), longest))
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(text), " ")
}
