package reply

import (
	"testing"

	"github.com/gavel/gavel/events"
)

// A severity that is missed can let a blocking finding pass, and a word that is mistaken for one can hide part of a title.
func TestSeverityMarks(t *testing.T) {
	for want, lines := range map[events.Level][]string{
		events.Critical: {"[critical] It leaks", "🔴 **Critical:** It leaks", "`blocker` It leaks", "CRITICAL It leaks", "It leaks (P0)", "[security][critical] It leaks"},
		events.High:     {"**High** It leaks", "Security/High: It leaks", "It leaks, severity: high", "It leaks - High", "(must-fix) It leaks", "High priority – It leaks"},
		events.Low:      {"nit: It leaks", "[non-blocking] It leaks"},
	} {
		for _, line := range lines {
			if got, title := cutSeverity(line); got != want || title != "It leaks" {
				t.Errorf("%q gives %q and the title %q, want %s", line, got, title, want)
			}
		}
	}
	for _, line := range []string{"High load makes it leak", "The critical path leaks", "Auth: it leaks", "It leaks (sometimes)"} {
		if got, title := cutSeverity(line); got != "" || title != line {
			t.Errorf("%q gives %q and the title %q", line, got, title)
		}
	}
}
