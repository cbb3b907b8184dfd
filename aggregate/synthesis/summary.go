package synthesis

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	fewestBullets = 3
	mostBullets   = 5
)

// bullets gives the first points in their judges' words.
func bullets(points []events.Point) []string {
	first := points[:min(len(points), mostBullets)]
	return lists.Map(first, func(p events.Point) string { return credited(strings.TrimSuffix(p.Title, "."), p.Judges) })
}

// spread picks the findings for the short list, and keeps their order. Critical ones come first, and then a high one from each
// judge who has none on the list yet. Otherwise the senior judges would fill it, and a peer's speciality would go unmentioned.
func (c *committee) spread(findings []events.Point) []events.Point {
	picked := map[string]bool{}
	heard := map[string]bool{}
	unheard := func(s events.Source) bool { return !heard[s.Judge] }
	for _, p := range findings {
		// Only a high or critical source counts as its judge's place on the list, not a lesser remark that was merged in.
		grave := lists.Filter(p.Sources, func(s events.Source) bool { return c.bar.severity(s).Rank() >= events.High.Rank() })
		wanted := p.Priority == events.Critical || slices.ContainsFunc(grave, unheard)
		if !wanted || len(picked) == mostBullets {
			continue
		}
		picked[p.ID] = true
		for _, s := range grave {
			heard[s.Judge] = true
		}
	}
	for _, p := range findings {
		if len(picked) < mostBullets {
			picked[p.ID] = true
		}
	}
	return lists.Filter(findings, func(p events.Point) bool { return picked[p.ID] })
}

// concerning returns the bullets of what_is_concerning. For a judge who objected but listed no finding, it uses the judge's reasoning.
func (c *committee) concerning(findings []events.Point) []string {
	if c.spreadsConcerns {
		findings = c.spread(findings)
	}
	texts := bullets(findings)
	for _, m := range c.bySignal() {
		if m.countsAs != Approve && len(m.findings) == 0 && excerpt(m.Verdict.Reasoning) != "" && (m.blocks() || len(texts) < fewestBullets) {
			texts = append(texts[:min(len(texts), mostBullets-1)], credited(m.Verdict.Reasoning, []string{m.Judge}))
		}
	}
	return texts
}

// summary writes the executive summary from counts and the judges' own words: first the committee's position, and then why.
func (c *committee) summary(ruling aggregate.Ruling) string {
	stand := []string{headline(ruling.Outcome)}
	if len(c.voters) > 0 {
		stand = append(stand, c.standing())
	}
	if c.grader != nil {
		stand = append(stand, fmt.Sprintf("Against the stated aims, %s grades it %g/10.", c.grader.Judge, *c.aimGrade()))
	}
	if len(ruling.Findings) == 0 {
		return strings.Join(stand, " ")
	}
	first := ruling.Findings[0]
	why := []string{fmt.Sprintf("What matters most, from %s: %s", prose.List(first.Judges), withFullStop(excerpt(first.Title)))}
	if i := slices.IndexFunc(ruling.Findings, func(p events.Point) bool { return p.MustFix && !slices.Contains(p.Judges, first.Judges[0]) }); i > 0 {
		next := ruling.Findings[i]
		why = append(why, fmt.Sprintf("And from %s: %s", prose.List(next.Judges), withFullStop(excerpt(next.Title))))
	}
	return strings.Join(append(stand, countFindings(ruling.Findings)), " ") + "\n\n" + strings.Join(why, " ")
}

// countFindings says how many findings there are, and how grave.
func countFindings(findings []events.Point) string {
	raised := 0
	counts := map[events.Level]int{}
	for _, p := range findings {
		raised += len(p.Sources)
		counts[p.Priority]++
	}
	var parts []string
	for _, level := range []events.Level{events.Critical, events.High, events.Medium, events.Low} {
		if counts[level] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[level], level))
		}
	}
	text := "The committee raised " + wording.Count(raised, "finding")
	if raised > len(findings) {
		text += fmt.Sprintf(", or %d without repeats", len(findings))
	}
	return text + ": " + prose.List(parts) + "."
}

func headline(outcome string) string {
	switch outcome {
	case Approved:
		return "The committee approves this change."
	case ConditionalApproval:
		return "The committee lets this change go ahead, with conditions."
	case Blocked:
		return "The committee asks for more work before this change goes ahead."
	}
	return "The committee reached no decision, which says nothing of the change itself."
}

// standing says how many judges voted each way.
func (c *committee) standing() string {
	var parts []string
	for _, vote := range [][2]string{{Approve, "approved"}, {Concerns, "had concerns"}, {Block, "blocked"}} {
		if n := lists.Count(c.voters, func(m *member) bool { return m.Word == vote[0] }); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, vote[1]))
		}
	}
	return fmt.Sprintf("Of %d who voted, %s.", len(c.voters), prose.List(parts))
}

func (c *committee) limitations() (texts []string) {
	for _, m := range c.seats {
		if m.Voted() {
			continue
		}
		text := fmt.Sprintf("%s gave no vote (%s), so that view is lacking.", m.Judge, m.Status)
		if len(m.findings) > 0 {
			text += " What it reported is listed, but was not weighed."
		}
		texts = append(texts, text)
	}
	if free := len(c.hearing.Seats) - len(c.seats); free > 0 {
		texts = append(texts, "No judge took "+wording.Count(free, "seat")+".")
	}
	if !slices.ContainsFunc(c.seats, func(m *member) bool { return securityJudge.MatchString(m.Judge) }) {
		texts = append(texts, "No security reviewer was seated.")
	}
	return texts
}
