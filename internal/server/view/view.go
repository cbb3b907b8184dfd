// Package view adds to the service's records what a page needs to show them: the gate that stands,
// tones and wording. Clients show these as they come, and work nothing out for themselves. It does no I/O.
package view

import (
	"strings"

	"github.com/gavel/gavel/events"
)

// Tone says whether something is good news.
type Tone string

// The tones. Busy is for what has not ended.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
	Muted   Tone = "muted"
	Busy    Tone = "busy"
)

// Badge is a state in a few words.
type Badge struct {
	Text string `json:"text"`
	Tone Tone   `json:"tone"`
}

func gateTone(gate events.Gate) Tone {
	switch gate {
	case events.GatePass:
		return Good
	case events.GateFail:
		return Bad
	default:
		return Muted
	}
}

func stanceTone(stance events.Stance) Tone {
	switch stance {
	case events.StanceApproves:
		return Good
	case events.StanceConcerns:
		return Warning
	case events.StanceRejects:
		return Bad
	default:
		return Muted
	}
}

// phrase turns a word such as no_decision into "No decision".
func phrase(word string) string {
	for _, first := range word {
		return strings.ReplaceAll(strings.ToUpper(string(first))+strings.TrimPrefix(word, string(first)), "_", " ")
	}
	return ""
}

// CauseOf names a refusal's code. It is a warning if the event was sound, and only came at the wrong time.
func CauseOf(code events.Code) Badge {
	if code == events.Late || code == events.OverLimit {
		return Badge{phrase(string(code)), Warning}
	}
	return Badge{phrase(string(code)), Bad}
}
