// Package agent lets commands and models fill seats and answer requests.
//
// Agents come only from the configuration file: an event can ask for a role or name a
// seat, but never says what runs. Whatever goes wrong with an agent ends in the
// log, as a failed verdict or an answer with an error.
package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model"
	"github.com/gavel/gavel/internal/agent/process"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/config/preset"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// maxOutput is larger than an event, because a command may print other text around its answer.
const maxOutput = 8 * events.MaxEventBytes

// agent is one configured agent, ready to run.
type agent struct {
	config.Agent
	// model is nil for a command.
	model *model.Model
	// tool is the zero value for an agent without a preset.
	tool preset.Preset
	// slots holds a token for each running task, to limit how many run at once.
	slots chan struct{}
}

// ask returns the agent's reply, and the usage that it reports.
func (a *agent) ask(ctx context.Context, task prompt.Task, p prompt.Prompt, again repair) (string, *events.Usage, error) {
	if a.model != nil {
		return a.model.Ask(ctx, model.Call{System: p.System, Turns: again.turns(p.Material), Schema: p.Schema})
	}
	stdin, err := a.input(task, p)
	if err != nil {
		return "", nil, err
	}
	if again.request != "" {
		stdin = fmt.Appendf(stdin, "\nThis is a second try. %s\n", again.request)
	}
	args := a.arguments(task.Changes)
	if args == nil {
		return a.idleReply(), nil, nil
	}
	command := process.Command{
		Args: args, Dir: a.Dir, Env: append(os.Environ(), environment(task)...), Stdin: stdin, Timeout: time.Duration(a.Timeout),
	}
	stdout, err := command.Output(ctx, maxOutput)
	usage := importer.ParseUsage(stdout)
	stdout, err = a.translateScan(task, stdout, err)
	return string(stdout), usage, err
}

// input returns what a command gets on standard input: the prompt as text, or the task as JSON.
func (a *agent) input(task prompt.Task, p prompt.Prompt) ([]byte, error) {
	if a.Input == config.InputPrompt {
		return []byte(p.String()), nil
	}
	line, err := json.Marshal(struct {
		prompt.Task
		Prompt string          `json:"prompt"`
		Schema json.RawMessage `json:"schema,omitzero"`
	}{task, p.String(), p.Schema})
	return append(line, '\n'), err
}

// environment returns variables that describe the task, so that a small script need not parse JSON. They never hold free text from an event.
func environment(task prompt.Task) []string {
	item := ""
	if len(task.Items) == 1 {
		item = task.Items[0].Item.ID
	}
	env := []string{"GAVEL_ROLE=" + string(task.Role), "GAVEL_JUDGE=" + task.Judge, "GAVEL_ITEM=" + item}
	if task.Role == events.RoleImplementer {
		env = append(env, "GAVEL_PRESERVES_BEHAVIOUR="+strconv.FormatBool(task.PreservesBehaviour))
	}
	return env
}
