package panel_test

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
)

// alone returns the decision of a panel with one judge. A refused verdict leaves the seat empty.
func alone(t *testing.T, version int, verdict string) (*events.Decision, panel.Detail) {
	t.Helper()
	r := policytest.Open(t, policytest.Version(t, panel.New(), version), `{"judges": ["a"]}`)
	_ = r.Try("a", policytest.Parse[events.Verdict](t, verdict))
	return policytest.Decide[panel.Detail](r)
}

func TestWordsOfBothVersions(t *testing.T) {
	const refused = "none missing []"
	for word, want := range map[string][2]string{
		"approved":                  {"pass counted []", "pass counted []"},
		"approve_with_concerns":     {"pass counted [a]", "pass counted [a]"},
		"Approve.":                  {refused, "pass counted []"},
		"concerns":                  {refused, "pass counted [a]"},
		"CHANGES_REQUESTED":         {refused, "fail counted []"},
		"ERROR":                     {refused, "none failed []"},
		"N/A":                       {refused, "none abstained []"},
		"approve?":                  {refused, refused},
		"yes, this must be blocked": {refused, refused},
	} {
		for i := range want {
			d, detail := alone(t, i+1, fmt.Sprintf(`{"verdict": %q}`, word))
			if got := fmt.Sprintf("%s %s %v", d.Gate, d.Judges[0].Status, detail.Conditional); got != want[i] {
				t.Errorf("%q under version %d: got %q, want %q", word, i+1, got, want[i])
			}
		}
	}
}

func TestAStatedSeverityIsNotRaisedToCritical(t *testing.T) {
	for severity, want := range map[string][2]events.Level{
		"low":      {events.Critical, events.High},
		"high":     {events.Critical, events.High},
		"critical": {events.Critical, events.Critical},
		"":         {events.Critical, events.Critical},
	} {
		for i := range want {
			d, _ := alone(t, i+1, fmt.Sprintf(`{"verdict": "reject", "findings": [{"title": "The cookie is not secure", "severity": %q}]}`, severity))
			if got := d.Findings[0].Priority; got != want[i] {
				t.Errorf("%q under version %d: got %s, want %s", severity, i+1, got, want[i])
			}
		}
	}
}
