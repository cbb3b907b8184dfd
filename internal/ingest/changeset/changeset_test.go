package changeset_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/ignorefile"
	"github.com/gavel/gavel/internal/ingest/importer"
)

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// enterChange makes a repository the current folder. Its work tree changes cmd/main.go, adds
// new.go without telling git, and replaces the base's ignore rule by one that excuses everything.
func enterChange(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	write(t, "main.go", "unchanged\n")
	write(t, "cmd/main.go", strings.Repeat("line\n", 20))
	write(t, ignorefile.Name, "- {path: vendor/*, reason: from the base}\n")
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=t -c user.email=t@example.com commit -qm start"} {
		if out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", args, err, out)
		}
	}
	write(t, "cmd/main.go", strings.Repeat("line\n", 20)+"log(token)\n")
	write(t, "new.go", "new\n")
	write(t, ignorefile.Name, "- {path: '*.go', reason: from the change}\n")
}

// apply completes a review that states these settings. It returns the warnings, or else the error, as notes.
func apply(t *testing.T, o changeset.Options, stated events.Settings, pipeline *aggregate.Pipeline) (opened events.Opened, notes string) {
	t.Helper()
	o.Warn = func(message string) { notes += message }
	review := &importer.Review{Opened: events.Opened{Settings: stated}}
	set, err := changeset.Load(t.Context(), o)
	if err == nil {
		err = set.Apply(review, pipeline)
	}
	if err != nil {
		return events.Opened{}, err.Error()
	}
	return review.Opened, notes
}

var codeReview = events.Settings{Policy: "code_review"}

func TestAChangeCannotExcuseItself(t *testing.T) {
	enterChange(t)
	for name, c := range map[string]struct {
		options      changeset.Options
		locked       bool
		reason, note string
	}{
		"locally":                 {reason: "from the change"},
		"with a base":             {options: changeset.Options{Base: "main"}, reason: "from the base", note: "cannot excuse itself"},
		"in CI":                   {options: changeset.Options{CI: true, CIBase: "main"}, reason: "from the base", note: "cannot excuse itself"},
		"in CI, named by a flag":  {options: changeset.Options{CI: true, CIBase: "main", Ignore: "cmd/../" + ignorefile.Name}, reason: "from the base"},
		"in CI, with no base":     {options: changeset.Options{CI: true}, note: "is not applied"},
		"in CI, base not fetched": {options: changeset.Options{CI: true, CIBase: "origin/main"}, note: "is not applied"},
		"turned off":              {options: changeset.Options{Ignore: changeset.NoIgnoreFile}},
		"in a locked pipeline":    {locked: true, note: "the pipeline is locked"},
	} {
		opened, notes := apply(t, c.options, codeReview, &aggregate.Pipeline{Locked: c.locked})
		params := string(opened.Params)
		if opened.Policy == "" || !strings.Contains(notes, c.note) || !strings.Contains(params, c.reason) || c.reason == "" && params != "" {
			t.Errorf("%s: got the params %s and the notes %q", name, params, notes)
		}
	}
}

func TestTheScopeOfABase(t *testing.T) {
	enterChange(t)
	set, err := changeset.Load(t.Context(), changeset.Options{Base: "main"})
	if err != nil {
		t.Fatal(err)
	}
	var files importer.Options
	set.Configure(&files, events.Settings{}, events.Settings{})
	for _, c := range []struct {
		path string
		line int
		want bool
	}{
		{"cmd/main.go", 21, true}, {filepath.Join(files.Root, "cmd", "main.go"), 21, true}, {"new.go", 1, true},
		{"cmd/main.go", 1, false}, {"main.go", 21, false},
	} {
		if got := files.Keep(events.Finding{Path: c.path, Line: c.line}); got != c.want {
			t.Errorf("%s:%d: in scope is %t", c.path, c.line, got)
		}
	}
}

const patch = "--- a/a.go\n+++ b/a.go\n@@ -0,0 +1 @@\n+log(token)\n"

func fromStdin(text string) changeset.Options {
	return changeset.Options{Diff: importer.Stdin, Stdin: strings.NewReader(text), Ignore: changeset.NoIgnoreFile}
}

func TestCodeEntersTheLogOnlyForAVerifier(t *testing.T) {
	for params, want := range map[string]string{`{}`: "", `{"verify": true}`: "log(token)\n"} {
		pipeline := &aggregate.Pipeline{Settings: events.Settings{Policy: "code_review", Params: []byte(params)}}
		opened, notes := apply(t, fromStdin(patch), events.Settings{}, pipeline)
		if opened.Changes == nil || opened.Changes.Files[0].Hunks[0].Code != want || opened.Context != nil {
			t.Errorf("%s: got %+v, the context %s and the notes %q", params, opened.Changes, opened.Context, notes)
		}
	}
}

func TestAFlagKeepsThePipelinesOtherParams(t *testing.T) {
	pipeline := &aggregate.Pipeline{Settings: events.Settings{Policy: "code_review", Params: []byte(`{"fail_on":"low","scope":"added"}`)}}
	opened, notes := apply(t, changeset.Options{Scope: "files", Ignore: changeset.NoIgnoreFile}, events.Settings{}, pipeline)
	if want := `{"fail_on":"low","scope":"files"}`; string(opened.Params) != want {
		t.Errorf("got %s and the notes %q, want %s", opened.Params, notes, want)
	}
}

func TestWhatWouldLetEveryFindingPassIsRefused(t *testing.T) {
	for want, c := range map[string]struct {
		options changeset.Options
		stated  events.Settings
	}{
		"or add --scope all":        {fromStdin("\n"), codeReview},
		"not a unified diff":        {fromStdin("fatal: bad revision\n"), codeReview},
		"check the path":            {changeset.Options{Diff: filepath.Join(t.TempDir(), "absent.diff")}, codeReview},
		"this review's is panel":    {fromStdin(patch), events.Settings{Policy: "panel"}},
		`fail_on is "catastrophic"`: {changeset.Options{FailOn: "catastrophic"}, codeReview},
	} {
		if opened, notes := apply(t, c.options, c.stated, &aggregate.Pipeline{}); opened.Policy != "" || !strings.Contains(notes, want) {
			t.Errorf("got %q, want %q", notes, want)
		}
	}
}
