package synthesis

import (
	_ "embed"
	"encoding/json"
)

// reply is the synthesis member of a synthesizer's gavel.answer.v1.
type reply struct {
	// Reasoning says why this outcome and score. It is first, so that a model writes it first.
	Reasoning string `json:"reasoning"`
	Outcome   string `json:"outcome"`
	// Score is from 0 to 10, in half steps. It is required.
	Score            *float64 `json:"score"`
	ExecutiveSummary string   `json:"executive_summary"`
	WhatIsGood       []bullet `json:"what_is_good"`
	WhatIsConcerning []bullet `json:"what_is_concerning"`
	KeyQuotes        []Quote  `json:"key_quotes"`
}

// bullet is one point in a synthesizer's words, and what it rests on.
type bullet struct {
	Text  string     `json:"text"`
	Cites []citation `json:"cites"`
}

// citation points to a judge's finding, or with no Index to the judge's verdict as a whole.
type citation struct {
	Judge string `json:"judge"`
	Index *int   `json:"index"`
}

//go:embed answer.schema.json
var answerSchema string

// AnswerSchema returns the JSON Schema of an answer's synthesis. It follows the limits of models' structured output:
// every field is required, and no other is allowed.
func AnswerSchema() json.RawMessage { return json.RawMessage(answerSchema) }
