package synthesis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// mostProblems bounds what is sent back about one answer.
const mostProblems = 10

// requirements tells the synthesizer beforehand what checkAnswer will check.
func (c *committee) requirements() []string {
	good, concerning := c.leastBullets()
	all := []string{
		fmt.Sprintf("score is from 0 to %g, in half steps.", c.mostScore()),
		fmt.Sprintf("what_is_good has %d to %d bullets, and what_is_concerning %d to %d.", good, mostBullets, concerning, mostBullets),
		"Each bullet cites at least one judge in verdicts, with the index of one of that judge's findings or null.",
		fmt.Sprintf("key_quotes has at most %d quotes, each an unbroken passage copied exactly from that judge's words.", mostQuotes),
	}
	if why := c.whyMustBlock(); why != "" {
		all = append(all, "outcome is blocked, because "+why+".")
	}
	return all
}

// whyMustBlock says why a synthesizer has no choice of outcome, or returns "".
func (c *committee) whyMustBlock() string {
	switch {
	case slices.ContainsFunc(c.findings, finding.critical):
		return "there is a critical finding"
	case c.allBlock():
		return "every judge who voted blocks"
	}
	return ""
}

func (c *committee) mostScore() float64 {
	switch {
	case c.missesAims() || slices.ContainsFunc(c.findings, finding.critical):
		return decisiveCap
	case len(c.findings) > 0:
		return bestScore - 0.5
	}
	return bestScore
}

// leastBullets returns how many bullets each list needs. It counts one judge's longest list, because several judges may have made the same point.
func (c *committee) leastBullets() (good, concerning int) {
	for _, m := range c.voters {
		good = max(good, len(m.Verdict.Strengths))
		concerning = max(concerning, len(m.findings))
	}
	return min(good, fewestBullets), min(concerning, fewestBullets)
}

// checkAnswer returns all that is wrong with an answer, so that one more attempt can fix it.
func (c *committee) checkAnswer(a *reply) []string {
	var problems []string
	if gateOf(a.Outcome) == events.GateNone {
		problems = append(problems, fmt.Sprintf("outcome is %.40q; it must be approved, conditional_approval or blocked", a.Outcome))
	} else if why := c.whyMustBlock(); why != "" && a.Outcome != Blocked {
		problems = append(problems, "outcome must be blocked, because "+why)
	}
	if most := c.mostScore(); a.Score == nil || !(*a.Score >= 0 && *a.Score <= most) || math.Mod(*a.Score, 0.5) != 0 {
		problems = append(problems, fmt.Sprintf("score must be from 0 to %g here, in half steps", most))
	}
	if strings.TrimSpace(a.ExecutiveSummary) == "" {
		problems = append(problems, "executive_summary is empty")
	}
	good, concerning := c.leastBullets()
	problems = slices.Concat(problems, c.checkBullets("what_is_good", a.WhatIsGood, good),
		c.checkBullets("what_is_concerning", a.WhatIsConcerning, concerning), c.checkQuotes(a.KeyQuotes))
	return problems[:min(len(problems), mostProblems)]
}

func (c *committee) checkBullets(field string, bullets []bullet, least int) (problems []string) {
	if len(bullets) < least || len(bullets) > mostBullets {
		return []string{fmt.Sprintf("%s has %d bullets; give %d to %d", field, len(bullets), least, mostBullets)}
	}
	for i, bullet := range bullets {
		if strings.TrimSpace(bullet.Text) == "" || len(bullet.Cites) == 0 {
			problems = append(problems, fmt.Sprintf("%s[%d] needs a text and at least one citation", field, i))
		}
		for _, cite := range bullet.Cites {
			switch m := c.member(cite.Judge); {
			case m == nil || !m.Voted():
				problems = append(problems, fmt.Sprintf("%s[%d] cites %.200q, who is not a judge that voted", field, i, cite.Judge))
			case cite.Index != nil && !slices.ContainsFunc(m.findings, func(f finding) bool { return f.Index == *cite.Index }):
				problems = append(problems, fmt.Sprintf("%s[%d] cites finding %d of %s, which does not exist", field, i, *cite.Index, m.Judge))
			}
		}
	}
	return problems
}

func (c *committee) checkQuotes(quotes []Quote) (problems []string) {
	if len(quotes) > mostQuotes {
		return []string{fmt.Sprintf("key_quotes has %d quotes; give at most %d", len(quotes), mostQuotes)}
	}
	for i, q := range quotes {
		if m := c.member(q.Judge); m == nil || !m.Voted() {
			problems = append(problems, fmt.Sprintf("key_quotes[%d] is from %.200q, who is not a judge that voted", i, q.Judge))
		} else if !m.said(strings.TrimSpace(q.Quote)) {
			problems = append(problems, fmt.Sprintf("key_quotes[%d] is not word for word what %s wrote; copy one unbroken passage exactly", i, m.Judge))
		}
	}
	return problems
}

func (m *member) said(quote string) bool {
	v := m.Verdict
	within := func(f events.Finding) bool {
		return strings.Contains(f.Title, quote) || strings.Contains(f.Detail, quote) || strings.Contains(f.Suggestion, quote)
	}
	return quote != "" && (strings.Contains(v.Reasoning, quote) || slices.ContainsFunc(slices.Concat(v.Findings, v.Suggestions, v.Strengths), within))
}
