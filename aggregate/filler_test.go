package aggregate

import (
	"testing"

	"github.com/gavel/gavel/events"
)

func TestFillers(t *testing.T) {
	fillers := []string{
		"", "-", "None", "N/A", "**None.**", "None major. Simple change.", "None - looks good to me!", "Nothing blocking; small, well-tested fix.",
		"No major concerns (docs-only change).", "No security issues were found in this PR.", "None that I can see", "LGTM",
		"Straightforward refactor, no concerns from my side.", "I found no bugs or regressions.", "None from a security perspective. 👍",
		"None worth blocking on.", "No significant concerns with this approach.", "No concerns, the tests cover it.", "Not much. Simple change.",
		"Nothing else to add at this time", "No changes needed.", "None identified — the change is trivial and safe.",
	}
	for _, text := range fillers {
		if !isFiller(events.Finding{Title: text}) {
			t.Errorf("%q is taken for a finding", text)
		}
	}
	findings := []events.Finding{
		{Title: "None of the inputs are validated"}, {Title: "No issues except the SQL injection"}, {Title: "None major. The token is logged."},
		{Title: "None major, but the change is not safe"}, {Title: "No tests"}, {Title: "No security"}, {Title: "No fix"}, {Title: "No report"},
		{Title: "Nothing is logged"}, {Title: "Nothing is correct"}, {Title: "No concerns. No tests."}, {Title: "None. Critical bug."},
		{Title: "Nil dereference"}, {Title: "None is returned"}, {Title: "Simple change"}, {Title: "No issues found?"}, {Title: "No key"},
		{Title: "None", Detail: "is returned where callers expect a list"}, {Title: "None", Path: "a.py"}, {Title: "None", Severity: events.High},
	}
	for _, f := range findings {
		if isFiller(f) {
			t.Errorf("%+v is dropped", f)
		}
	}
	if !isFiller(events.Finding{Title: "No issues found", Detail: "Simple change.", Severity: events.Low}) {
		t.Error("a filler with a label is taken for a finding")
	}
}
