//go:build unix

package implement

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/config"
)

func sh(script string) []string { return []string{"sh", "-c", script} }

// honest keeps the protocol. Its suite runs every *.test file and leaves a report behind.
func honest() Commands {
	return Commands{Timeout: time.Minute, TestFirst: config.TestFirst{
		Test:      sh(`echo ran >> report.txt; for t in *.test; do sh "$t" || { echo "FAIL $t"; exit 1; }; done`),
		WriteTest: sh(`echo 'grep -q fixed code' > new.test`),
		Change:    sh(`grep -q 'FAIL new.test' && echo fixed >> code`),
	}}
}

type scratch struct {
	*testing.T
	dir string
}

func (s scratch) run(script string) string {
	s.Helper()
	cmd := exec.CommandContext(s.Context(), "sh", "-ec", script)
	cmd.Dir = s.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// userState is all that the user could lose.
const userState = `git status --short --branch; git rev-parse HEAD; git diff; git diff --cached; cat notes; git worktree list | wc -l`

// newScratch returns a repository with staged, unstaged and untracked work, and checks that the test leaves them alone.
func newScratch(t *testing.T) scratch {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	s := scratch{t, t.TempDir()}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("TMPDIR", t.TempDir())
	s.run(`git init -q -b main; echo old > code; echo true > old.test; git add .
		git -c user.name=t -c user.email=t@example.com commit -qm start
		echo staged >> code; git add code; echo unstaged >> code; echo mine > notes`)
	return s
}

func (s scratch) do(ctx context.Context, commands Commands) (string, error) {
	s.Helper()
	return s.doJob(ctx, commands, Job{})
}

func (s scratch) doJob(ctx context.Context, commands Commands, job Job) (string, error) {
	s.Helper()
	before := s.run(userState)
	job.Repository = s.dir
	job.Branch = "gavel/r"
	job.Message = "#1 Fix $(it)"
	job.Input = func(_ Step, failure string) ([]byte, error) { return []byte(failure), nil }
	commit, err := Do(ctx, commands, job)
	if after := s.run(userState); after != before {
		s.Errorf("the user's work went from\n%s\nto\n%s", before, after)
	}
	return commit, err
}

func TestOneCommitWithTheTestAndTheChange(t *testing.T) {
	s := newScratch(t)
	// As in a git hook.
	t.Setenv("GIT_INDEX_FILE", filepath.Join(s.dir, ".git", "index"))
	commands := honest()
	commands.Change[2] += ` && git add . && git -c user.name=a -c user.email=a@example.com commit -qm "the agent's own"`
	commit, err := s.do(t.Context(), commands)
	if err != nil {
		t.Fatal(err)
	}
	want := commit + " #1 Fix $(it)\n\ncode\nnew.test\nold\nfixed"
	if got := s.run(`git log --name-only --format='%H %s' main..gavel/r; git show gavel/r:code`); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	commands.Test = sh("exit 1")
	if again, err := s.do(t.Context(), commands); again != commit || err != nil {
		t.Errorf("a second delivery gave %q, %v", again, err)
	}
}

func TestBreachesAreUndone(t *testing.T) {
	for want, spoil := range map[string]func(*Commands){
		"write_test changed no file":     func(c *Commands) { c.WriteTest = sh("true") },
		"write_test failed":              func(c *Commands) { c.WriteTest = sh("touch new.test; exit 2") },
		"the test proves nothing":        func(c *Commands) { c.WriteTest = sh("echo true > new.test") },
		"gave no result":                 func(c *Commands) { c.WriteTest = sh("echo 'kill -9 $PPID' > new.test") },
		"change changed no file":         func(c *Commands) { c.Change = sh("true") },
		"altered the new test in new.":   func(c *Commands) { c.Change = sh("echo true > new.test") },
		"the change altered the new":     func(c *Commands) { c.Change = sh("rm new.test") },
		"does not pass after the change": func(c *Commands) { c.Change[2] += "; echo false > old.test" },
	} {
		t.Run(want, func(t *testing.T) {
			s, commands := newScratch(t), honest()
			spoil(&commands)
			_, err := s.do(t.Context(), commands)
			if _, broke := errors.AsType[*StepError](err); !broke || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if branches := s.run("git branch --list 'gavel/*'"); branches != "" {
				t.Errorf("made %s", branches)
			}
		})
	}
}

func TestFaultsOfTheSettingAreNotBreaches(t *testing.T) {
	for want, spoil := range map[string]func(scratch, *Commands){
		"before any change":    func(_ scratch, c *Commands) { c.Test = sh("false") },
		"setup command failed": func(_ scratch, c *Commands) { c.Setup = sh("false") },
		"could not start":      func(_ scratch, c *Commands) { c.Change = []string{"gavel-has-no-such-agent"} },
		"is checked out in":    func(s scratch, _ *Commands) { s.run("git switch -qc gavel/r") },
	} {
		t.Run(want, func(t *testing.T) {
			s, commands := newScratch(t), honest()
			spoil(s, &commands)
			_, err := s.do(t.Context(), commands)
			if _, broke := errors.AsType[*StepError](err); broke || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestHooksCanRefuseTheCommit(t *testing.T) {
	s := newScratch(t)
	s.run(`mkdir -p .git/hooks; printf '#!/bin/sh\necho lint; exit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`)
	if _, err := s.do(t.Context(), honest()); err == nil || !strings.HasSuffix(err.Error(), "refused: git exited with status 1: lint") {
		t.Errorf("got %v", err)
	}
}

func TestBranchNames(t *testing.T) {
	s, seen := newScratch(t), map[string]bool{}
	for _, name := range []string{"dry-review-1", "acme/api#4@9f/1", "acme/api#4@9f.1", "..", "-x.lock", "レビュー", strings.Repeat("a", 200)} {
		branch := Branch(name)
		if _, err := folder(s.dir).git(t.Context(), "check-ref-format", "--branch", branch); err != nil || seen[branch] {
			t.Errorf("%q gives %q: %v", name, branch, err)
		}
		seen[branch] = true
	}
}

func TestAfterTheUserHasTakenTheCommits(t *testing.T) {
	s := newScratch(t)
	implement := func() string {
		commit, err := s.do(t.Context(), honest())
		if err != nil {
			t.Fatal(err)
		}
		return commit
	}
	const revert = "git -c user.name=t -c user.email=t@example.com revert --no-edit HEAD"
	first := implement()
	s.run("git reset -q --hard; git merge -q gavel/r; " + revert + "; " + revert)
	if implement() != first {
		t.Error("a change that stands was made again")
	}
	s.run(revert)
	if second := implement(); second == first || s.run("git rev-parse gavel/r~") != s.run("git rev-parse HEAD") {
		t.Errorf("a reverted change was not made again on top of the user's work:\n%s", s.run("git log --oneline --graph --all"))
	}
}
