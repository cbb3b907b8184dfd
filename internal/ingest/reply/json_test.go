package reply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

// The service gets the edited object and not the verdict that ReadJSON returns, so the two must say the same.
func TestTheEditedObjectSaysWhatWasRead(t *testing.T) {
	outline := func(v *events.Verdict) string {
		text := v.Verdict
		for _, f := range v.Findings {
			text += fmt.Sprintf("; %s %s %s:%d", f.Severity, f.Title, f.Path, f.Line)
		}
		return text
	}
	for text, want := range map[string]string{
		`{"verdict": "APPROVE - looks good"}`:                                        "approve",
		`{"verdict": "approve", "timed_out": true}`:                                  "failed",
		`{"findings": [], "decision": "reject"}`:                                     "reject",
		`{"blockers": ["It leaks"], "minor_issues": ["None"]}`:                       "; critical It leaks :0",
		`{"findings": "A typo", "major_issues": [{"issue": "It leaks"}]}`:            ";  A typo :0; high It leaks :0",
		`{"major_issues": [{"title": "It leaks", "severity": "critical"}]}`:          "; critical It leaks :0",
		`{"findings": [{"title": "[P1] It leaks", "location": "a.go:7"}], "own": 1}`: "; high It leaks a.go:7",
	} {
		edited := object(t, text)
		read, err := ReadJSON(edited)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		var sent events.Verdict
		if err := sent.UnmarshalJSON(edited.JSON()); err != nil || outline(read) != want || outline(&sent) != want {
			t.Errorf("%s is read as %q and sent as %q, %v; want %q", text, outline(read), outline(&sent), err, want)
		}
		if edited.Has("own") != strings.Contains(text, `"own"`) {
			t.Errorf("%s lost a member that gavel does not know: %s", text, edited.JSON())
		}
	}
}
