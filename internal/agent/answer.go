package agent

import (
	"cmp"
	"context"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Answer asks an agent about the unanswered items of the review's request, if the roster has one for its role.
func (r *Runner) Answer(ctx context.Context, status *aggregate.Status) error {
	task := prompt.Task{Request: inbox.Unanswered(status)}
	task.PreservesBehaviour = task.Role == events.RoleImplementer && len(task.Items) == 1 && preservesBehaviour(task.Items[0].Item)
	a := r.Roster.find(task.Pipeline, task.Role, "")
	if a == nil {
		return nil
	}
	if err := r.Budget.check(); err != nil {
		return err
	}
	waits := func(now *aggregate.Status) bool {
		return now.Request != nil && now.Request.Request == task.Request.Request
	}
	return r.runWhile(ctx, status.Key, waits, func(ctx context.Context) error { return r.work(ctx, a, task, status) })
}

// answer sends the agent's answer, or its failure.
func (w *assignment) answer(ctx context.Context) (err error) {
	if w.agent.TestFirst != nil {
		err = w.implement(ctx)
	} else {
		err = w.consult(ctx, w.task, func(reply []byte, _ bool) error {
			answer, err := ReadAnswer(reply, w.task.Request)
			if err != nil {
				return fault{err}
			}
			return w.sendAnswer(ctx, answer)
		})
	}
	if isFault(err) {
		return w.sendAnswer(ctx, &events.Answer{Error: err.Error()})
	}
	return err
}

func (w *assignment) sendAnswer(ctx context.Context, answer *events.Answer) error {
	if d := w.status.Decision; d != nil && d.PolicyVersion == 1 {
		nameCommits(answer)
	}
	answer.Request = w.task.Request.Request
	answer.By = w.agent.Name
	answer.Usage = w.spent.Total()
	w.result, w.note = describe(answer)
	return w.send(ctx, w.status.Key, string(w.task.Role), answer)
}

func describe(answer *events.Answer) (result, note string) {
	if answer.Error != "" {
		return events.VerdictFailed, answer.Error
	}
	var choices, reasons []string
	for _, id := range lists.SortedKeys(answer.Items) {
		choices = append(choices, answer.Items[id].Choice)
		reasons = append(reasons, answer.Items[id].Reasoning)
	}
	return cmp.Or(strings.Join(choices, ", "), "answered"), strings.Join(reasons, " ")
}
