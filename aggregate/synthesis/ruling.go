package synthesis

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// rule gives the ruling of the built-in rules, and the detail that it points to.
func (c *committee) rule() (aggregate.Ruling, *Detail) {
	outcome, reason := c.outcome()
	h := c.hearing
	ruling := c.conclude(aggregate.Ruling{
		Tally:       map[string]int{Approve: 0, Concerns: 0, Block: 0},
		Findings:    c.rankedFindings(),
		Suggestions: aggregate.Rank(h.Merge(h.Suggestions())),
		Strengths:   aggregate.Rank(h.Merge(append(h.Strengths(), c.praise()...))),
	}, outcome, reason)
	detail := &Detail{
		AimGrade: c.aimGrade(), Bar: c.bar, BarQuote: c.barQuote, Aims: c.aims,
		WhatIsGood: bullets(ruling.Strengths), WhatIsConcerning: c.concerning(ruling.Findings),
		KeyQuotes: c.keyQuotes(), Limitations: c.limitations(), Committee: lists.Map(c.seats, (*member).describe),
	}
	if outcome != events.OutcomeNoDecision {
		score, why := c.score()
		detail.Score = &score
		detail.ScoreReason = why
	}
	detail.ExecutiveSummary = c.summary(ruling)
	ruling.Detail = detail
	return ruling, detail
}

// conclude sets a ruling's outcome, and all that follows from it.
func (c *committee) conclude(ruling aggregate.Ruling, outcome, reason string) aggregate.Ruling {
	ruling.Outcome = outcome
	ruling.Gate = gateOf(outcome)
	ruling.Reason = reason
	ruling.Findings = slices.Clone(ruling.Findings)
	for i, p := range ruling.Findings {
		ruling.Findings[i].MustFix = outcome != Approved && slices.ContainsFunc(p.Sources, c.demandsFix)
	}
	ruling.NextSteps = c.nextSteps(ruling)
	return ruling
}

// demandsFix is true of a voter's critical or high finding, and of an unrated one that backs a block.
func (c *committee) demandsFix(s events.Source) bool {
	m := c.member(s.Judge)
	level := c.bar.severity(s)
	return m.Voted() && (level.Rank() >= events.High.Rank() || level == "" && m.blocks())
}

// rankedFindings orders the merged findings by priority under the review's Bar, then by how many judges agree, then by the judge's weight.
func (c *committee) rankedFindings() []events.Point {
	points := c.hearing.Merge(c.hearing.Findings())
	weights := make(map[string]int, len(points))
	for i, p := range points {
		points[i].Priority = ""
		for _, s := range p.Sources {
			m := c.member(s.Judge)
			if level := cmp.Or(c.bar.severity(s), events.Medium); level.Rank() > points[i].Priority.Rank() {
				points[i].Priority = level
			}
			weights[p.ID] = max(weights[p.ID], m.weight())
		}
	}
	slices.SortStableFunc(points, func(a, b events.Point) int { return weights[b.ID] - weights[a.ID] })
	return aggregate.Rank(points)
}

// weight ranks a judge's findings among those of one priority: a judge who blocks comes first, and then the more senior.
func (m *member) weight() int {
	switch {
	case m.blocks():
		return leads + m.stage
	case m.Voted():
		return m.stage
	}
	return 0
}
