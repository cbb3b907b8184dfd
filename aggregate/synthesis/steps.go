package synthesis

import (
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

func (c *committee) nextSteps(ruling aggregate.Ruling) []string {
	switch ruling.Outcome {
	case Approved:
		if len(ruling.Findings) == 0 {
			return []string{"Go ahead."}
		}
		return []string{"Go ahead. No finding holds this up; take them in order as time allows."}
	case Blocked:
		return append(c.fixes(ruling.Findings), "Then ask for a new review that revises this one, to see which findings are gone.")
	case ConditionalApproval:
		steps := c.fixes(ruling.Findings)
		if absent := lists.Filter(c.seats, func(m *member) bool { return !m.Voted() }); len(absent) > 0 {
			steps = append(steps, "Get the missing view"+named(absent)+", or accept going without it.")
		}
		return append(steps, "Then go ahead.")
	}
	if c.hearing.Short {
		return nil
	}
	return []string{"Find out why no lead voted, then run the review again under a new id."}
}

// firstStep is the first sentence of the fix that a judge suggested for a finding. With no suggestion, it is the finding.
func firstStep(p events.Point) string {
	for _, s := range p.Sources {
		if advice := sentences(s.Suggestion); len(advice) > 0 {
			return "Start with the advice of " + s.Judge + " on the gravest finding: " + withFullStop(excerpt(advice[0]))
		}
	}
	return "Start with: " + withFullStop(excerpt(p.Title))
}

// fixes are what the author has to do, gravest first.
func (c *committee) fixes(findings []events.Point) (steps []string) {
	must := lists.Filter(findings, func(p events.Point) bool { return p.MustFix })
	if len(must) > 0 {
		steps = append(steps, firstStep(must[0]))
	}
	if len(must) > 1 {
		step := "Work through " + wording.Count(len(must)-1, "more finding") + " that must be fixed"
		if len(findings) > len(must) {
			step += "; the rest can wait"
		}
		steps = append(steps, step+".")
	}
	if c.fallsShortOfAims() {
		steps = append(steps, fmt.Sprintf("Close the gap to the aims that %s sees, or change the aims if they have moved.", c.grader.Judge))
	}
	// If no must-fix finding explains a judge's objection, the author has to ask that judge.
	if objectors := lists.Filter(c.voters, func(m *member) bool {
		return m.blocks() && len(m.findings) == 0 || len(must) == 0 && m.countsAs != Approve
	}); len(objectors) > 0 {
		steps = append(steps, "Answer the objections"+named(objectors)+".")
	}
	if len(steps) == 0 && c.unfilled() == 0 {
		steps = append(steps, "Address what the summary names as concerning.")
	}
	return steps
}
