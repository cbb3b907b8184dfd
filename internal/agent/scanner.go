package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/process"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/importer"
)

var reportStart = regexp.MustCompile(`^\s*(<|(\[\s*)?\{)`)

// translateScan turns a linter's or a scanner's output into a verdict in JSON. It interprets the exit status as that tool
// does, where non-zero may only mean that there are findings. Any other output is returned unchanged, with its error.
func (a *agent) translateScan(task prompt.Task, stdout []byte, ending error) ([]byte, error) {
	output := importer.Output{Stdout: stdout, Err: ending}
	exit, exited := errors.AsType[*process.ExitError](ending)
	switch {
	case task.Role != events.RoleJudge, ending != nil && !exited:
		return stdout, ending
	case a.Input == config.InputPrompt && !reportStart.Match(stdout):
		// The output is a model's, so do not take "[]", or a scan quoted in prose, for a scanner's result.
		return stdout, ending
	case exited:
		output.Status = exit.Status
	}
	var files importer.Options
	if task.Changes != nil && task.Settings != nil {
		files.Root = task.Changes.Root
		files.Keep = changeset.InReview(task.Changes, *task.Settings)
	}
	verdict, err := files.ParseScan(output, task.Judge, task.Policy())
	switch {
	case errors.Is(err, importer.ErrNoScan):
		return stdout, withReportedCause(ending, stdout)
	case err != nil:
		return nil, errors.Join(ending, err)
	}
	return json.Marshal(verdict)
}

// withReportedCause adds to a command's error the cause that it printed, since coding agents report theirs on standard output.
func withReportedCause(ending error, stdout []byte) error {
	if ending == nil {
		return nil
	}
	verdict, err := importer.ParseVerdict("the reply", stdout)
	if err == nil && verdict.Verdict == events.VerdictFailed {
		return fmt.Errorf("%w. %s", ending, verdict.Reasoning)
	}
	return ending
}
