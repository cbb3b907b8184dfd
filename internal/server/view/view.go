// Package view adds to the service's records what a page needs to show them: the gate that stands,
// tones and wording. Clients show these as they come, and work nothing out for themselves. It does no I/O.
package view

import (
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Busy is the tone of something that is still in progress. It is defined here because reports never need it.
const Busy doc.Tone = "busy"

// Badge is a state in a few words.
type Badge struct {
	Text string   `json:"text"`
	Tone doc.Tone `json:"tone"`
}

func stanceTone(stance events.Stance) doc.Tone {
	switch stance {
	case events.StanceApproves:
		return doc.Good
	case events.StanceConcerns:
		return doc.Warning
	case events.StanceRejects:
		return doc.Bad
	default:
		return doc.Muted
	}
}

// CauseOf returns the badge for a refusal's code. It is only a warning if the event was valid, but came at the wrong time.
func CauseOf(code events.Code) Badge {
	if code == events.Late || code == events.OverLimit {
		return Badge{report.CapitalPhrase(string(code)), doc.Warning}
	}
	return Badge{report.CapitalPhrase(string(code)), doc.Bad}
}
