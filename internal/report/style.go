package report

import (
	"strings"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// style is how an outcome, a verdict or a status is shown. order puts the good ones first.
type style struct {
	icon  string
	tone  doc.Tone
	order int
}

// styler gives a verdict its style.
type styler func(verdict string) style

var (
	good    = style{"✅", doc.Good, 0}
	mixed   = style{"⚠️", doc.Warning, 1}
	bad     = style{"❌", doc.Bad, 2}
	neutral = style{"🔹", "", 3}
	absent  = style{"⚪", doc.Muted, 4}
)

// outcomeStyle is the gate's style, except for the policy's mixed outcome.
func outcomeStyle(outcome string, gate events.Gate, mixedOutcome string) style {
	if outcome != "" && outcome == mixedOutcome {
		return mixed
	}
	return gateStyle(gate)
}

// Badge returns a decided review's outcome in a few words, and its colour.
func Badge(policy, outcome string, gate events.Gate) (text string, tone doc.Tone) {
	if outcome == presenters[policy].bare {
		return CapitalPhrase(string(gate)), GateTone(gate)
	}
	return CapitalPhrase(outcome), outcomeStyle(outcome, gate, presenters[policy].mixed).tone
}

func gateStyle(gate events.Gate) style {
	switch gate {
	case events.GatePass:
		return good
	case events.GateFail:
		return bad
	default:
		return style{absent.icon, doc.Warning, absent.order}
	}
}

// GateIcon returns the emoji for a gate.
func GateIcon(gate events.Gate) string { return gateStyle(gate).icon }

// GateTone returns the colour of a gate.
func GateTone(gate events.Gate) doc.Tone { return gateStyle(gate).tone }

// VerdictIcon returns the emoji for a verdict, or for an item's status.
func VerdictIcon(verdict string) string { return verdictStyle(verdict).icon }

func verdictStyle(verdict string) style {
	first, _, _ := strings.Cut(verdict, " ")
	switch first {
	case "approve", "approved", "yes", "pass", "true", "implemented":
		return good
	case "concerns", "deferred":
		return mixed
	case "reject", "rejected", "no", "block", "request_changes", "fail", "false", "failed":
		return bad
	}
	return neutral
}

func priorityTone(level events.Level) doc.Tone {
	switch level {
	case events.Critical:
		return doc.Bad
	case events.High:
		return doc.Warning
	default:
		return doc.Muted
	}
}
