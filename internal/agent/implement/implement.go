// Package implement carries out one suggestion at a time, test first, with the
// operator's own commands. Each gets a fresh git worktree and, if it passes
// every step, one commit on gavel's branch. The user's files, index and
// branches are never written.
//
// A new test must fail before the change and pass after it. For a job that preserves
// behaviour, tests that cover the code may instead pass both before and after.
package implement

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/internal/config"
)

// Commands are the commands from the configuration file. Each runs in the worktree.
type Commands struct {
	config.TestFirst
	// Timeout is for each command.
	Timeout time.Duration
}

// Step is one of the two steps that write code.
type Step string

// The steps.
const (
	WriteTest Step = "write_test"
	Change    Step = "change"
)

// Job is one suggestion to implement.
type Job struct {
	// Repository is any folder in the repository.
	Repository string
	Branch     string
	// Message is the commit message. It also identifies the job, so a job that already has a commit is not done again.
	Message string
	// PreservesBehaviour marks a refactoring, for which no test has to fail first.
	PreservesBehaviour bool
	// Files is the suggestion's list of files, as free text. A refactoring may rewrite a test file only if it is listed here.
	Files []string
	// Env is added to each command's environment.
	Env []string
	// Input returns a step's standard input. For Change, failure is the end of the failing suite's output,
	// and is empty only if the suite passes.
	Input func(step Step, failure string) ([]byte, error)
	// Printed, if set, is given the end of what each step printed.
	Printed func(output string)
}

// StepError says that a suggestion failed one of the test-first steps.
// Any other error is a problem with the setup, which would stop every suggestion.
type StepError struct{ Reason string }

func (e *StepError) Error() string { return e.Reason }

func stepError(format string, args ...any) error { return &StepError{fmt.Sprintf(format, args...)} }

// Do returns the id of the job's commit. After an error the branch is as it was.
func Do(ctx context.Context, commands Commands, job Job) (string, error) {
	branch, err := claim(ctx, folder(job.Repository), job.Branch)
	if err != nil {
		return "", err
	}
	defer branch.release()
	trailer := "Gavel-Item: " + digest(job.Message)
	if commit, err := branch.find(ctx, trailer); commit != "" || err != nil {
		return commit, err
	}
	worktree, err := branch.checkout(ctx)
	if err != nil {
		return "", err
	}
	defer branch.discard(ctx, worktree)
	work := attempt{commands: commands, job: job, worktree: worktree, base: branch.tip}
	commit, err := work.run(ctx, job.Message+"\n\n"+trailer+"\n")
	if _, failed := errors.AsType[*StepError](err); failed && ctx.Err() != nil {
		// An interruption is not the suggestion's fault.
		return "", ctx.Err()
	}
	if err != nil {
		return "", err
	}
	return commit, branch.advance(ctx, commit)
}
