package audit

import (
	"fmt"

	"github.com/gavel/gavel/aggregate"
)

// Kind is what is wrong.
type Kind string

// The kinds of problem. An event is most often a verdict.
const (
	AlteredEvent    Kind = "altered_event"
	RemovedEvent    Kind = "removed_event"
	AddedEvent      Kind = "added_event"
	AlteredDecision Kind = "altered_decision"
	MissingDecision Kind = "missing_decision"
	ForgedDecision  Kind = "forged_decision"
	AlteredNotice   Kind = "altered_notice"
	MissingNotice   Kind = "missing_notice"
	ForgedNotice    Kind = "forged_notice"
	DeletedReview   Kind = "deleted_review"
	BadSignature    Kind = "bad_signature"
	BrokenSeal      Kind = "broken_seal"
	DamagedBundle   Kind = "damaged_bundle"
)

// Problem is one thing that does not match the log, or cannot be trusted.
type Problem struct {
	Kind     Kind   `json:"problem"`
	Pipeline string `json:"pipeline,omitempty"`
	Review   string `json:"review,omitempty"`
	// Message is a sentence that names what was changed.
	Message string `json:"message"`
	// Judge and Sequence name the event, as far as it is known.
	Judge       string       `json:"judge,omitempty"`
	Sequence    uint64       `json:"sequence,omitzero"`
	Differences []Difference `json:"differences,omitempty"`
}

// in returns the problem as one of this review's.
func (p Problem) in(key aggregate.Key) Problem {
	p.Pipeline = key.Pipeline
	p.Review = key.Review
	return p
}

func problemf(kind Kind, format string, args ...any) Problem {
	return Problem{Kind: kind, Message: fmt.Sprintf(format, args...)}
}
