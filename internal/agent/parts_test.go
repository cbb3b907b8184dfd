package agent

import (
	"slices"
	"testing"

	"github.com/gavel/gavel/events"
)

func TestAnotherPartCannotWeakenARejection(t *testing.T) {
	for _, findings := range [][]events.Finding{nil, {{Title: "None."}}, {{Title: "Off by one", Path: "a.go"}}} {
		whole := &events.Verdict{Verdict: "approve"}
		addPart(whole, &events.Verdict{Verdict: "reject", Findings: findings})
		addPart(whole, &events.Verdict{Verdict: "approve", Findings: []events.Finding{{Title: "A typo", Severity: events.Low}}})
		blocks := slices.ContainsFunc(whole.Findings, func(f events.Finding) bool { return f.Severity == events.High && f.Title != "None." })
		if whole.Verdict != "reject" || !blocks {
			t.Errorf("with %v, got %+v", findings, whole)
		}
	}
}
