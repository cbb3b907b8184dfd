package synthesis

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// requestContext is the context of a request to the synthesizer: all that it needs to write a reply.
type requestContext struct {
	Aims string `json:"aims"`
	Bar  Bar    `json:"bar"`
	// AimGrade is the lowest that a judge gave, or nil.
	AimGrade *float64 `json:"aim_grade"`
	// Verdicts are those of the judges who voted.
	Verdicts    []opinion `json:"verdicts"`
	Limitations []string  `json:"limitations"`
	// Rules is what the built-in rules make of the verdicts.
	Rules baseline `json:"rules"`
	// Requirements are the checks that an answer must pass.
	Requirements []string `json:"requirements"`
}

// opinion is one judge's verdict in a requestContext.
type opinion struct {
	Member
	Verdict   string   `json:"verdict"`
	Score     *float64 `json:"score"`
	Reasoning string   `json:"reasoning"`
	// Findings are cited by their judge and index. Their severity has been adjusted for the Bar.
	Findings    []events.Source `json:"findings"`
	Suggestions []string        `json:"suggestions"`
	Strengths   []string        `json:"strengths"`
}

// baseline is the result of the built-in rules.
type baseline struct {
	Outcome string  `json:"outcome"`
	Score   float64 `json:"score"`
	Reason  string  `json:"reason"`
}

func (c *committee) requestContext(ruling aggregate.Ruling, detail *Detail) requestContext {
	d := requestContext{
		Aims: c.aims, Bar: c.bar, AimGrade: c.aimGrade(), Limitations: detail.Limitations,
		Rules: baseline{Outcome: ruling.Outcome, Score: *detail.Score, Reason: ruling.Reason}, Requirements: c.requirements(),
	}
	for _, m := range c.voters {
		o := opinion{
			Member: m.describe(), Verdict: m.Word, Score: m.Verdict.Score,
			Reasoning: m.Verdict.Reasoning, Suggestions: lists.Map(m.Verdict.Suggestions, events.Finding.Text), Strengths: lists.Map(m.Verdict.Strengths, events.Finding.Text),
		}
		for _, f := range m.findings {
			f.Severity = f.level
			o.Findings = append(o.Findings, f.Source)
		}
		d.Verdicts = append(d.Verdicts, o)
	}
	return d
}
