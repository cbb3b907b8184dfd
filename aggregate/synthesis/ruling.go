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
	ruling := c.ruling(outcome, reason)
	detail := &Detail{
		AimGrade: c.aimGrade(), Bar: c.bar, BarQuote: c.barQuote, Aims: c.aims,
		WhatIsGood: bullets(ruling.Strengths), WhatIsConcerning: c.concerning(ruling.Findings),
		KeyQuotes: c.keyQuotes(), Limitations: c.limitations(),
	}
	if outcome != events.OutcomeNoDecision {
		score, why := c.score()
		detail.Score, detail.ScoreReason = &score, why
	}
	detail.ExecutiveSummary = c.summary(ruling)
	detail.Committee = lists.Map(c.seats, func(m *member) Member { return Member{Judge: m.Judge, Stage: m.stage, CountsAs: m.countsAs} })
	ruling.Detail = detail
	return ruling, detail
}

// ruling is all of a ruling but its detail.
func (c *committee) ruling(outcome, reason string) aggregate.Ruling {
	return c.conclude(aggregate.Ruling{
		Tally:       map[string]int{Approve: 0, Concerns: 0, Block: 0},
		Findings:    c.rankedFindings(),
		Suggestions: aggregate.Rank(c.hearing.Merge(c.hearing.Suggestions())),
		Strengths:   aggregate.Rank(c.hearing.Merge(append(c.hearing.Strengths(), c.praise()...))),
	}, outcome, reason)
}

// conclude sets a ruling's outcome, and all that follows from it.
func (c *committee) conclude(ruling aggregate.Ruling, outcome, reason string) aggregate.Ruling {
	ruling.Outcome, ruling.Gate, ruling.Reason = outcome, gateOf(outcome), reason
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

// rankedFindings orders by priority at the bar, then by agreement, then by the weight of the judge.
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

// weight is how much a judge's words tell the author: a block most, and then seniority.
func (m *member) weight() int {
	switch {
	case m.blocks():
		return leads + m.stage
	case m.Voted():
		return m.stage
	}
	return 0
}
