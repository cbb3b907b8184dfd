//go:build unix

package run_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// linter is a real linter, and three versions of a file for it to check.
type linter struct {
	program, file string
	// formats are the arguments for each of its formats. Only the first says when a file cannot be parsed.
	formats []string
	// setup is further files, as names and texts in turn.
	setup []string
	// faulty breaks rule on line.
	clean, faulty, rule string
	line                int
}

const unparsable = "(( {\n"

var linters = []linter{
	{
		program: "ruff", file: "a.py",
		formats: []string{
			"check --isolated --no-cache --select F --output-format json", "check --isolated --no-cache --select F --output-format json-lines",
			"check --isolated --no-cache --select F --output-format rdjson", "check --isolated --no-cache --select F --output-format sarif",
		},
		clean: "print(1)\n", faulty: "print(1)\nprint(missing)\n", rule: "F821", line: 2,
	},
	{
		program: "bandit", file: "a.py", formats: []string{"-q -f json a.py"},
		clean: "print(1)\n", faulty: "print(1)\neval(input())\n", rule: "B307", line: 2,
	},
	{
		program: "eslint", file: "a.js", formats: []string{"-f json a.js"},
		setup: []string{"eslint.config.cjs", `module.exports = [{rules: {"no-undef": "error"}}];`},
		clean: "let a = 1;\n", faulty: "let a = 1;\na = missing;\n", rule: "no-undef", line: 2,
	},
	{
		program: "golangci-lint", file: "a.go",
		formats: []string{
			"run --allow-parallel-runners --enable-only ineffassign --output.json.path stdout",
			"run --allow-parallel-runners --enable-only ineffassign --output.checkstyle.path stdout",
		},
		setup: []string{"go.mod", "module a\n\ngo 1.22\n"},
		clean: "package a\n", faulty: "package a\n\nfunc F() int {\n\ta := 1\n\ta = 2\n\treturn a\n}\n", rule: "ineffassign", line: 4,
	},
}

// judge runs the linter as an agent, in a new folder, and also reads what it printed as a file.
func (l linter) judge(t *testing.T, arguments, source string) (*events.Decision, []importer.Message) {
	t.Helper()
	paths := folder(t, append([]string{"change.diff", diff, l.file, source}, l.setup...)...)
	a := script(l.program+" "+arguments+` >saved; status=$?; cat saved; exit $status`, "lint")
	a.Dir = filepath.Dir(paths[0])
	d, err := decide(t, options(t, aggregate.Pipeline{}, a), paths[:1])
	if err != nil {
		t.Fatal(err)
	}
	for review, err := range (importer.Options{}).Reviews(filepath.Join(a.Dir, "saved")) {
		if err == nil {
			return d, review.Messages
		}
	}
	return d, nil
}

func TestRealLinters(t *testing.T) {
	for _, l := range linters {
		t.Run(l.program, func(t *testing.T) {
			if _, err := exec.LookPath(l.program); err != nil && os.Getenv("CI") == "true" {
				t.Fatal(err)
			} else if err != nil {
				t.Skip(err)
			}
			t.Parallel()
			for _, arguments := range l.formats {
				l.checkFinding(t, arguments)
			}
			l.checkOutcome(t, l.formats[0], l.clean, true)
			l.checkOutcome(t, l.formats[0], unparsable, false)
			l.checkOutcome(t, l.formats[0]+" --no-such-flag", l.clean, false)
		})
	}
}

func (l linter) checkFinding(t *testing.T, arguments string) {
	t.Helper()
	d, saved := l.judge(t, arguments, l.faulty)
	if d.Judges[0].Status != events.Counted || len(d.Findings) != 1 || len(saved) != 1 {
		t.Fatalf("%s: got %+v, and %d verdicts from the file", arguments, d, len(saved))
	}
	source := d.Findings[0].Sources[0]
	if source.Rule != l.rule || source.Line != l.line || source.Tool == "" || !strings.HasSuffix(source.Path, l.file) {
		t.Errorf("%s: got %+v", arguments, source)
	}
	if v := saved[0].Data.(*events.Verdict); v.Partial || len(v.Findings) != 1 || v.Findings[0].Rule != l.rule {
		t.Errorf("%s, as a file: got %+v", arguments, v)
	}
}

// checkOutcome checks whether the linter finished, both as an agent and as a file.
func (l linter) checkOutcome(t *testing.T, arguments, source string, finishes bool) {
	t.Helper()
	d, saved := l.judge(t, arguments, source)
	if (d.Gate == events.GatePass) != finishes {
		t.Errorf("%s on %q: got %+v", arguments, source, d)
	}
	finished := slices.ContainsFunc(saved, func(m importer.Message) bool {
		v := m.Data.(*events.Verdict)
		return v.Verdict != events.VerdictFailed && !v.Partial
	})
	if finished != finishes {
		t.Errorf("%s on %q, as a file: finished is %t", arguments, source, finished)
	}
}
