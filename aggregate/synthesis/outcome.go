package synthesis

import (
	"fmt"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	failingAimGrade = 4 // and below
	passingAimGrade = 7 // and above
	mostHighs       = 2
	mostConcerns    = 1
)

// outcome applies the first rule that fits, and names everything that made it fit.
func (c *committee) outcome() (outcome, reason string) {
	if c.hearing.Short {
		return events.OutcomeNoDecision, ""
	}
	if c.leaderless() {
		return events.OutcomeNoDecision, "A committee needs a lead's vote, and has none from " + prose.Choices(c.leads) + "."
	}
	if grounds := c.groundsToBlock(); len(grounds) > 0 {
		return Blocked, "Blocked by " + prose.List(grounds) + "." + c.adjustments()
	}
	if conditions := c.conditions(); len(conditions) > 0 {
		return ConditionalApproval, "Nothing decisive blocks it, but approval is conditional because of " + prose.List(conditions) + "." + c.adjustments()
	}
	reason = "Approved: every seat voted, with no backed block, no critical finding, at most two high ones and at most one concern above the peers"
	if c.grader != nil {
		reason += fmt.Sprintf(", and the aim grade is %g/10", *c.aimGrade())
	}
	return Approved, reason + "." + c.adjustments()
}

func (c *committee) groundsToBlock() (grounds []string) {
	if critical := lists.Filter(c.findings, finding.critical); len(critical) > 0 {
		grounds = append(grounds, wording.Count(len(critical), "critical finding")+raisedBy(critical))
	}
	switch blocks := lists.Filter(c.voters, (*member).blocks); {
	case len(blocks) > 1:
		grounds = append(grounds, wording.Count(len(blocks), "backed block")+named(blocks))
	case len(blocks) == 1 && blocks[0].stage == leads:
		grounds = append(grounds, "a lead's backed block"+named(blocks))
	}
	if structural := lists.Filter(c.findings, finding.structural); len(structural) > 0 {
		grounds = append(grounds, wording.Count(len(structural), "high finding")+" needing a structural rewrite"+raisedBy(structural))
	}
	if c.missesAims() {
		grounds = append(grounds, c.graded())
	}
	if len(grounds) == 0 && c.allBlock() {
		grounds = append(grounds, "every judge who voted"+named(c.voters))
	}
	return grounds
}

// conditions lists the reasons why a change that is not blocked gets only conditional approval.
func (c *committee) conditions() (conditions []string) {
	if blocks := lists.Filter(c.voters, (*member).blocks); len(blocks) > 0 {
		conditions = append(conditions, "a backed block"+named(blocks))
	}
	if high := lists.Filter(c.findings, finding.high); len(high) > mostHighs {
		conditions = append(conditions, wording.Count(len(high), "high finding"))
	}
	if concerned := lists.Filter(c.voters, (*member).seniorConcern); len(concerned) > mostConcerns {
		conditions = append(conditions, "concerns from more than one judge above the peers"+named(concerned))
	}
	if c.fallsShortOfAims() {
		conditions = append(conditions, c.graded())
	}
	if n := c.unfilled(); n > 0 {
		conditions = append(conditions, wording.Count(n, "seat")+" without a vote")
	}
	return conditions
}

func (c *committee) graded() string {
	return fmt.Sprintf("an aim grade of %g/10 (%s)", *c.aimGrade(), c.grader.Judge)
}

// adjustments explains where the rules changed a finding's severity, or counted a block as concerns.
func (c *committee) adjustments() string {
	var text strings.Builder
	if moved := lists.Filter(c.findings, func(f finding) bool { return f.level != f.Severity }); len(moved) > 0 {
		fmt.Fprintf(&text, " The %s bar counts %s as %s.", c.bar, wording.Count(len(moved), "security finding"), moved[0].level)
	}
	if c.allBlock() {
		return text.String()
	}
	for _, m := range lists.Filter(c.voters, (*member).unbacked) {
		fmt.Fprintf(&text, " The block from %s counts as concerns: it is not backed by a finding above medium.", m.Judge)
	}
	return text.String()
}
