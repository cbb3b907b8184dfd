package ci

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

func jobWith(gates ...events.Gate) *Job {
	job := &Job{}
	for i, gate := range gates {
		job.Decisions = append(job.Decisions, &events.Decision{Review: fmt.Sprint(i), Title: fmt.Sprint("Change ", i), Policy: "panel", Outcome: "some_outcome", Gate: gate})
	}
	return job
}

func (j *Job) withError() *Job {
	j.Errors = append(j.Errors, errors.New("a.json: @all <b>is cut short"))
	return j
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOnlyPassesMakeAPass(t *testing.T) {
	const pass, fail, none = events.GatePass, events.GateFail, events.GateNone
	for job, want := range map[*Job]events.Gate{
		jobWith(pass, pass):       pass,
		jobWith(pass, none):       none,
		jobWith(none, fail, pass): fail,
		jobWith(pass).withError(): none,
		jobWith(fail).withError(): fail,
		jobWith(pass, ""):         none,
		jobWith():                 none,
	} {
		if got := job.Gate(); got != want {
			t.Errorf("got %s, want %s, for:\n%s", got, want, job.Markdown())
		}
	}
}

func TestTheOverviewLeadsWithFailuresAndFitsAComment(t *testing.T) {
	job := jobWith()
	for range 500 {
		job.Decisions = append(job.Decisions, &events.Decision{Title: strings.Repeat("😀", 900), Gate: events.GatePass})
	}
	job.Decisions = append(job.Decisions, jobWith(events.GateFail).Decisions...)
	text := job.Markdown()
	if !strings.HasPrefix(text, "## 500 of 501 reviews pass") || !strings.Contains(text, "---|\n| Change 0 | fail") || len(text) > report.MaxMarkdown {
		t.Errorf("got %d bytes:\n%.500s", len(text), text)
	}
}

func TestAnErrorReplacesTheReportAndStaysText(t *testing.T) {
	if text := jobWith(events.GatePass).withError().Markdown(); !strings.HasPrefix(text, "## Not decided") || !strings.Contains(text, "`@all` \\<b\\>") {
		t.Error(text)
	}
}

func TestPlacesAreLinkedAndRelative(t *testing.T) {
	job := jobWith(events.GateFail)
	job.Root = "/work/api"
	job.Link = func(path string, line, _ int) string { return fmt.Sprint("https://example.com/", path, "#L", line) }
	job.Decisions[0].Findings = []events.Point{{Title: "One", Path: "a.py", Line: 3}, {Title: "Two", Path: "/work/api/b.py", Line: 4}}
	dir := t.TempDir()
	files := Files{Summary: filepath.Join(dir, "summary"), SARIF: filepath.Join(dir, "sarif")}
	if err := job.Write(files); err != nil {
		t.Fatal(err)
	}
	if summary := read(t, files.Summary); !strings.Contains(summary, "https://example.com/a.py#L3") {
		t.Error(summary)
	}
	if log := read(t, files.SARIF); !strings.Contains(log, `"uri": "b.py"`) {
		t.Error(log)
	}
}

func TestOutputsNameOnlyWhatWasWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, c := range map[string]struct {
		job         *Job
		sarif, want string
		fails       bool
	}{
		"one review":   {jobWith(events.GatePass), "a.sarif", "gate=pass\noutcome=some_outcome\nsarif-file=a.sarif\n", false},
		"two reviews":  {jobWith(events.GatePass, events.GateFail), "", "gate=fail\n", false},
		"bad input":    {jobWith().withError(), "b.sarif", "gate=none\n", false},
		"a line break": {jobWith(events.GateFail), "c\ngate=pass", "gate=fail\noutcome=some_outcome\n", false},
		"unwritable":   {jobWith(events.GatePass), "outputs/d.sarif", "gate=pass\noutcome=some_outcome\n", true},
	} {
		if err := os.WriteFile("outputs", []byte("earlier=1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := c.job.Write(Files{SARIF: c.sarif, StepOutput: "outputs"})
		if got := read(t, "outputs"); got != "earlier=1\n"+c.want || (err != nil) != c.fails {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}
