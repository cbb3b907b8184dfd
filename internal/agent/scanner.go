package agent

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/process"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// translateScan turns a linter's or a scanner's output into a verdict in JSON. Its exit status then
// counts as that kind of tool means it. Any other output, and its error, is returned unchanged.
func (a *agent) translateScan(task prompt.Task, stdout []byte, ending error) ([]byte, error) {
	output := importer.Output{Stdout: stdout, Err: ending}
	exit, exited := errors.AsType[*process.ExitError](ending)
	switch {
	case task.Role != events.RoleJudge, ending != nil && !exited:
		return stdout, ending
	case a.Input == config.InputPrompt && !bytes.ContainsAny(stdout, "{<"):
		// "[]" is a clean result from a linter, but no answer from a model.
		return stdout, ending
	case exited:
		output.Status = exit.Status
	}
	verdict, err := importer.Options{}.ParseScan(output, task.Judge, task.Policy())
	switch {
	case errors.Is(err, importer.ErrNoScan):
		return stdout, ending
	case err != nil:
		return nil, errors.Join(ending, err)
	}
	return json.Marshal(verdict)
}
