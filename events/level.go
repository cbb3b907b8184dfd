package events

import (
	"slices"
	"strings"
)

// Level is a finding's severity or a merged point's priority.
type Level string

// The levels, worst first.
const (
	Critical Level = "critical"
	High     Level = "high"
	Medium   Level = "medium"
	Low      Level = "low"
)

// Rank orders levels: 4 for Critical down to 1 for Low, and 0 for none.
func (l Level) Rank() int {
	return slices.Index([]Level{Low, Medium, High, Critical}, l) + 1
}

// ParseLevel reads a severity as linters, models and people spell it, such as "error", "Major", "nit" or "P0".
// It reads the text whole, so "not critical" is no level. Replay depends on it, so a new spelling needs a new rules version.
func ParseLevel(text string) (Level, bool) {
	switch strings.Trim(Fold(text), " .:!*_`[]()") {
	case "critical", "blocker", "blocking", "fatal", "p0":
		return Critical, true
	case "high", "error", "major", "severe", "serious", "important", "p1":
		return High, true
	case "medium", "med", "moderate", "warning", "warn", "normal", "p2":
		return Medium, true
	case "low", "minor", "nit", "nitpick", "trivial", "negligible", "suggestion",
		"info", "information", "informational", "note", "notice", "hint", "p3", "p4":
		return Low, true
	}
	return "", false
}
