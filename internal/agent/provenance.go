package agent

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
)

// attribute fills in a verdict's judge, usage, model and prompt version. It keeps a model or prompt version that a command reported itself.
func (w *assignment) attribute(v *events.Verdict) {
	a := w.agent
	v.Judge = w.task.Judge
	v.Usage = w.spent.Total()
	version := prompt.For(w.task, a.Prompt).Version
	switch {
	case a.model != nil:
		v.Model = a.model.Name()
		v.PromptVersion = version
	case !a.tool.IsLinter() && v.Tool == "":
		v.Model = cmp.Or(v.Model, modelArgument(a.Command), a.Preset)
		v.PromptVersion = cmp.Or(v.PromptVersion, version)
	}
}

// modelArgument returns the value of a command's --model option, or "".
func modelArgument(command []string) string {
	for i, argument := range command {
		if name, found := strings.CutPrefix(argument, "--model="); found {
			return name
		}
		if argument == "--model" && i+1 < len(command) {
			return command[i+1]
		}
	}
	return ""
}
