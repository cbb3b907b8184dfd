package synthesis

import "github.com/gavel/gavel/events"

// Detail is the policy's own part of a decision.
type Detail struct {
	// Score is out of 10, in half steps, and nil when nothing was decided.
	Score *float64 `json:"score"`
	// ScoreReason names the signal that set the score.
	ScoreReason string `json:"score_reason,omitempty"`
	// AimGrade is the lowest grade that a judge gave the work against its aims, if any did.
	AimGrade *float64 `json:"aim_grade"`
	Bar      Bar      `json:"bar"`
	// BarQuote is the sentence of the aims that set the bar.
	BarQuote string `json:"bar_quote,omitempty"`

	ExecutiveSummary string   `json:"executive_summary"`
	WhatIsGood       []string `json:"what_is_good"`
	WhatIsConcerning []string `json:"what_is_concerning"`
	KeyQuotes        []Quote  `json:"key_quotes"`
	// Limitations are what the review could not see. They are not findings.
	Limitations []string `json:"limitations"`

	Committee []Member `json:"committee"`
	// Synthesized says that the outcome, the score and the texts are a synthesizer's.
	Synthesized bool `json:"synthesized"`
	// Fallback says why the rules decided although a synthesizer was asked.
	Fallback string `json:"fallback,omitempty"`
	// Aims are the review's context.aims.
	Aims string `json:"aims,omitempty"`
}

// Quote is a judge's own words.
type Quote struct {
	Judge string `json:"judge"`
	Quote string `json:"quote"`
}

// Member is one seat as the rules saw it.
type Member struct {
	Judge string `json:"judge"`
	Stage int    `json:"stage"`
	// CountsAs is the verdict, or empty for no vote. A block whose findings are all medium or low counts as Concerns.
	CountsAs string `json:"counts_as"`
}

func gateOf(outcome string) events.Gate {
	switch outcome {
	case Approved, ConditionalApproval:
		return events.GatePass
	case Blocked:
		return events.GateFail
	}
	return events.GateNone
}
