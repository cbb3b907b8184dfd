package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/agent/implement"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/report/document"
)

// UnfitError says that the implementer cannot work on any item, for example
// because the suite fails before any change. The item is not marked as failed.
type UnfitError struct{ error }

// implement takes the request's one item through the test-first steps, and sends the result.
func (w *assignment) implement(ctx context.Context) error {
	a := w.agent
	task := w.task
	if len(task.Items) != 1 {
		return fault{fmt.Errorf("the implementer takes one item at a time, and the request has %d", len(task.Items))}
	}
	item := task.Items[0].Item
	series := cmp.Or(w.Series, task.Review)
	// Ignore the error: the item was already validated when the review opened.
	suggestion, _ := triage.ReadSuggestion(item)
	var reported events.UsageSum
	job := implement.Job{
		Repository: cmp.Or(a.Dir, "."), Branch: a.branch(series),
		Message: commitMessage(suggestion, series), Env: environment(task),
		PreservesBehaviour: task.PreservesBehaviour, Files: suggestion.Files,
		Printed: func(output string) { reported.Add(importer.ParseUsage([]byte(output))) },
		Input: func(step implement.Step, failure string) ([]byte, error) {
			task.Step = string(step)
			task.Failure = failure
			return a.input(task, prompt.For(task, a.Prompt))
		},
	}
	start := time.Now()
	commit, err := implement.Do(ctx, implement.Commands{TestFirst: *a.TestFirst, Timeout: time.Duration(a.Timeout)}, job)
	// Ignore an ErrBudget: the commit is already made, so its result must be sent.
	_ = w.record(reported.Total(), start, true)
	choice := events.Choice{Choice: triage.ChoiceImplemented, Reasoning: "Committed on " + job.Branch + ".", Commit: commit}
	switch stepError, rejected := errors.AsType[*implement.StepError](err); {
	case rejected:
		choice = events.Choice{Choice: triage.ChoiceFailed, Reasoning: "Undone: " + stepError.Reason}
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return UnfitError{err}
	}
	return w.sendAnswer(ctx, &events.Answer{Items: map[string]events.Choice{item.ID: choice}})
}

func (a *agent) branch(series string) string {
	return cmp.Or(a.TestFirst.Branch, implement.Branch(series))
}

// nameCommits adds each choice's commit to its reasoning. Version 1 of the triage policy has no field for a commit.
func nameCommits(answer *events.Answer) {
	for id, choice := range answer.Items {
		if choice.Commit != "" {
			choice.Reasoning = strings.TrimSpace(fmt.Sprintf("%s The commit is %.10s.", choice.Reasoning, choice.Commit))
			answer.Items[id] = choice
		}
	}
}

func commitMessage(s triage.Suggestion, review string) string {
	subject := wording.Clip(document.Plain(cmp.Or(s.Title, "Implement "+s.ID)), 72)
	body := document.New(nil, document.Paragraph(document.Text(s.Description)),
		document.Paragraph(document.Textf("Suggestion %s of %s.", s.ID, review)))
	return subject + "\n\n" + strings.TrimSpace(body.Terminal(72, false))
}
