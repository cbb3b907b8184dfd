package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/agent/model"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/config"
)

// fault wraps an error that is the agent's fault, so it goes in the log as the result. After any other error, the task is still pending.
type fault struct{ error }

func isFault(err error) bool { return errors.As(err, new(fault)) }

// consult asks the agent and passes its reply to use. If use returns a fault, an agent
// that reads prompts is asked once more. last tells use that there will be no further try.
func (w *assignment) consult(ctx context.Context, task prompt.Task, use func(reply []byte, last bool) error) error {
	a := w.agent
	p := prompt.For(task, a.Prompt)
	var again repair
	for last := a.model == nil && a.Input != config.InputPrompt; ; last = true {
		if err := w.budget.admit(w); err != nil {
			return err
		}
		start := time.Now()
		reply, usage, err := a.ask(ctx, task, p, again)
		overBudget := w.record(usage, start, err == nil)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case overBudget != nil:
			return overBudget
		case errors.Is(err, model.ErrCutOff):
			err = fault{err}
		case err != nil:
			return fault{err}
		default:
			err = use([]byte(reply), last)
			if isFault(err) && strings.TrimSpace(reply) == "" {
				err = fault{errors.New("the reply is blank; try the agent by itself, or another model")}
			}
		}
		failure, repairable := errors.AsType[fault](err)
		if last || !repairable {
			return err
		}
		again = repairOf(reply, failure.error)
	}
}

// repair holds an unusable reply, and the message that asks the agent to correct it. It is zero on the first try.
type repair struct{ reply, request string }

func repairOf(reply string, problem error) repair {
	if errors.Is(problem, model.ErrCutOff) {
		return repair{request: "Your last reply was cut off at the token limit. Give the whole answer again, more briefly."}
	}
	return repair{reply, fmt.Sprintf("Your last reply could not be used: %q. Correct it, and give the whole answer again.", problem)}
}

// turns returns the conversation for a model. It leaves out a blank earlier reply, because the APIs refuse a blank turn. It
// leaves out a long one too: Ollama would drop the material to make room for it, and checkWholePrompt could not detect that.
func (r repair) turns(material string) []string {
	const shortReply = 2000
	switch {
	case r.request == "":
		return []string{material}
	case strings.TrimSpace(r.reply) == "" || len(r.reply) > max(len(material), shortReply):
		return []string{material + "\n\n" + r.request}
	}
	return []string{material, r.reply, r.request}
}
