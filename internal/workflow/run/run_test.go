//go:build unix

package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/run"
)

const (
	diff     = "diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"
	proposal = "# Rate limits\n\nLimit each key."
	blocks   = `echo '{"verdict": "block", "findings": [{"title": "SQL injection", "severity": "critical"}]}'`
	approves = `echo '{"verdict": "approve"}'`
)

// folder writes files, given as names and texts in turn, and returns their paths.
func folder(t *testing.T, files ...string) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	return paths
}

func script(text string, seats ...string) config.Agent {
	return config.Agent{Name: "script", Roles: config.Names{"judge"}, Judges: seats, Command: []string{"sh", "-c", text}}
}

func options(t *testing.T, rules aggregate.Pipeline, agents ...config.Agent) run.Options {
	t.Helper()
	roster, err := agent.NewRoster(agents)
	if err != nil {
		t.Fatal(err)
	}
	return run.Options{Engine: aggregate.New(builtin.Policies()...), Roster: roster, Watch: func(agent.Progress) {}, Pipeline: "p", Rules: rules}
}

func decide(t *testing.T, o run.Options, paths []string) (*events.Decision, error) {
	t.Helper()
	review, err := run.Read(importer.Options{}, paths)
	if err != nil {
		return nil, err
	}
	return o.Decide(t.Context(), review)
}

// outline gives a decision as "gate: judge=verdict …", or else its error.
func outline(d *events.Decision, err error) string {
	if err != nil {
		return err.Error()
	}
	text := string(d.Gate) + ":"
	for _, judge := range d.Judges {
		word := judge.Verdict
		if judge.Status != events.Counted {
			word = string(judge.Status)
		}
		text += fmt.Sprintf(" %s=%s", judge.Judge, word)
	}
	return text
}

func TestFilesSitBesideTheAgents(t *testing.T) {
	clean := []string{"change.diff", diff, "a.json", "[]", "b.json", "[]", "c.json", `{"verdict": "approve"}`}
	const files = "a=approve b=approve c=approve "
	sized := events.Settings{Policy: "synthesis", Size: 3}
	for name, c := range map[string]struct {
		rules aggregate.Pipeline
		agent config.Agent
		files []string
		want  string
	}{
		"the usual seats":   {agent: script(blocks), files: clean, want: "fail: " + files + "peer=block security=block lead=block"},
		"the agent's seats": {agent: script(blocks, "x"), files: clean, want: "fail: " + files + "x=block"},
		"a size":            {aggregate.Pipeline{Settings: sized}, script(blocks, "x"), clean, "fail: " + files + "x=block"},
		"a locked size":     {aggregate.Pipeline{Settings: sized, Locked: true}, script(blocks, "x"), clean, "no free seats"},
		"a quorum":          {aggregate.Pipeline{Settings: events.Settings{Quorum: 2, Close: events.CloseQuorum}}, script(blocks, "x"), clean, "fail: " + files + "x=block"},
		"the agent crashes": {agent: script("exit 3", "x"), files: clean, want: "none: " + files + "x=failed"},
		"a scan named after a seat": {
			agent: script(blocks, "x"), files: []string{"change.diff", diff, "x.json", "[]"}, want: "fail: x (2)=approve x=block",
		},
		"a verdict named after a seat": {
			agent: script(approves, "x", "y"), files: []string{"change.diff", diff, "x.json", `{"verdict": "concerns"}`}, want: "pass: x=concerns y=approve",
		},
		"a scan on a panel": {
			agent: script(approves, "x"), files: []string{"idea.md", proposal, "a.json", `{"message": "M", "location": {"path": "a"}}`},
			want: "pass: a=approve with concerns x=approve",
		},
		"named seats": {aggregate.Pipeline{Settings: events.Settings{Judges: []string{"x"}}}, script(blocks), clean, `"a" has no seat`},
	} {
		if got := outline(decide(t, options(t, c.rules, c.agent), folder(t, c.files...))); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// strict is a user's own policy that differs from the panel only in its description.
type strict struct{ aggregate.Policy }

func (strict) Describe() aggregate.Description {
	return aggregate.Description{Name: "strict", Version: 1, NeedsEverySeat: true}
}

func TestNoQuorumIsStatedForAPolicyThatNeedsEverySeat(t *testing.T) {
	for policy, want := range map[string]int{"panel": 2, "code_review": 0, "strict": 0} {
		o := options(t, aggregate.Pipeline{Settings: events.Settings{Policy: policy}}, script(approves, "x"))
		o.Engine = aggregate.New(append(builtin.Policies(), strict{panel.New()})...)
		review, err := run.Read(importer.Options{}, folder(t, "idea.md", proposal, "a.json", `{"verdict": "approve"}`))
		if err != nil {
			t.Fatal(err)
		}
		if opened, err := o.Opened(review); err != nil || opened.Quorum != want {
			t.Errorf("%s: the quorum is %d (%v), want %d", policy, opened.Quorum, err, want)
		}
	}
}

func TestOnlyALintersExitStatusIsExcused(t *testing.T) {
	const warning = `echo '{"message": "M", "location": {"path": "a"}}'`
	model := func(text string) config.Agent {
		a := script(text, "x")
		a.Input = config.InputPrompt
		return a
	}
	for _, c := range []struct {
		agent config.Agent
		want  string
	}{
		{script("echo []", "x"), "pass: x=approve"},
		{script(warning+"; exit 1", "x"), "pass: x=concerns"},
		{script(warning+"; exit 2", "x"), "none: x=failed"},
		{script(warning+"; kill -9 $$", "x"), "none: x=failed"},
		{script("echo []; exit 1", "x"), "none: x=failed"},
		{script(approves+"; exit 1", "x"), "none: x=failed"},
		{script("true", "x"), "none: x=failed"},
		{model("echo []"), "none: x=failed"},
		{model(`echo 'I could not read the diff. The linter said: {"diagnostics": []}'`), "none: x=failed"},
		{model(`echo '{"type": "result", "subtype": "success", "is_error": false, "result": "{\"diagnostics\": []}"}'`), "none: x=failed"},
	} {
		if got := outline(decide(t, options(t, aggregate.Pipeline{}, c.agent), folder(t, "change.diff", diff))); got != c.want {
			t.Errorf("%q: got %q, want %q", c.agent.Command, got, c.want)
		}
	}
}

func TestTheSubjectChoosesThePolicy(t *testing.T) {
	for text, want := range map[string]string{diff: "synthesis ", proposal + "\n```\n" + diff + "```": "panel Rate limits", `{"title": "T"}`: "panel T"} {
		review, err := run.Read(importer.Options{}, folder(t, "subject", text))
		if err != nil || review.Implied.Policy+" "+review.Opened.Title != want {
			t.Errorf("%q: got %+v, %v", text, review, err)
		}
	}
}

func TestALockedPipelineRefusesSettings(t *testing.T) {
	o := options(t, aggregate.Pipeline{Locked: true}, script(approves))
	if _, err := o.Opened(&importer.Review{Opened: events.Opened{Settings: events.Settings{Quorum: 1}}}); err == nil || !strings.Contains(err.Error(), "is locked") {
		t.Errorf("got %v", err)
	}
}

func TestTheAimsDoNotLowerALockedPipelinesBar(t *testing.T) {
	const injection = `echo '{"verdict": "concerns", "findings": [{"title": "SQL injection", "severity": "critical", "category": "security"}]}'`
	dir := t.TempDir()
	// The runs share a log, so each starts under the settings that the one before has left.
	for i, locked := range []bool{false, true, false} {
		o := options(t, aggregate.Pipeline{Settings: events.Settings{Policy: "synthesis"}, Locked: locked}, script(injection, "x"))
		o.Dir = dir
		review, err := run.Read(importer.Options{}, folder(t, "change.diff", diff))
		if err != nil {
			t.Fatal(err)
		}
		review.ID = fmt.Sprint("r", i)
		review.Opened.Context = []byte(`{"aims": "The goal is a throwaway prototype."}`)
		got := outline(o.Decide(t.Context(), review))
		if want := map[bool]string{false: "pass:", true: "fail:"}[locked]; !strings.HasPrefix(got, want) {
			t.Errorf("run %d, locked %t: got %q, want %q", i, locked, got, want)
		}
	}
}

func TestALockChangesNeitherTheStagesNorThePolicyOfADiff(t *testing.T) {
	const leadBlocks = `[ "$GAVEL_JUDGE" = lead ] && echo '{"verdict": "block", "findings": [{"title": "Bad design", "severity": "high"}]}' || ` + approves
	paths := folder(t, "change.diff", diff)
	for _, locked := range []bool{false, true} {
		o := options(t, aggregate.Pipeline{Settings: events.Settings{Judges: []string{"peer", "security", "lead"}}, Locked: locked}, script(leadBlocks))
		if got := outline(decide(t, o, paths)); got != "fail: peer=approve security=approve lead=block" {
			t.Errorf("locked %t: the committee gives %q", locked, got)
		}
		change, err := changeset.Load(t.Context(), changeset.Options{Diff: paths[0], Ignore: changeset.NoIgnoreFile, Warn: func(string) {}})
		if err != nil {
			t.Fatal(err)
		}
		review, err := run.ReadChange(importer.Options{}, nil, change)
		if err == nil {
			err = o.ApplyChange(review, change)
		}
		if err != nil {
			t.Fatal(err)
		}
		if d, err := o.Decide(t.Context(), review); err != nil || d.Policy != "code_review" {
			t.Errorf("locked %t: --diff gives %q", locked, outline(d, err))
		}
	}
}

func TestAKeptLogIsNotOverwritten(t *testing.T) {
	o := options(t, aggregate.Pipeline{}, script(blocks, "x"))
	o.Dir = t.TempDir()
	paths := folder(t, "change.diff", diff)
	for _, want := range []string{"fail: x=block", `already has the review "change"`} {
		if got := outline(decide(t, o, paths)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
