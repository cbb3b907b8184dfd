package filekind_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/ingest/filekind"
)

// A file that is wrongly matched is hidden from the judges, so similar names must not match.
func TestOnlyWholeNamesAndEndingsMatch(t *testing.T) {
	for name, want := range map[string]string{
		"go.sum": "lock", "web/yarn.lock": "lock", "api/v1.pb.go": "generated", "static/app.min.js": "generated",
		"go.mod": "", "my-go.sum": "", "yarn.lock/main.go": "", "go.sum.go": "", "admin.js": "", "pb.go": "", "app.min.js.py": "",
	} {
		if filekind.IsLock(name) != (want == "lock") || filekind.IsGenerated(name) != (want == "generated") {
			t.Errorf("%s: lock %t, generated %t; want %q", name, filekind.IsLock(name), filekind.IsGenerated(name), want)
		}
	}
}

func TestNotesAccountForEveryFile(t *testing.T) {
	leftOut := filekind.LeftOut{}
	for i := range 23 {
		leftOut.Add("generated", fmt.Sprint(i, ".pb.go"))
	}
	leftOut.Add("binary", "logo.png")
	notes := leftOut.Notes("Not shown")
	if leftOut.Count() != 24 || len(notes) != 2 || notes[0] != "Not shown (binary): logo.png" || !strings.HasSuffix(notes[1], ", 19.pb.go and 3 more") {
		t.Errorf("got %d files and the notes %q", leftOut.Count(), notes)
	}
}
