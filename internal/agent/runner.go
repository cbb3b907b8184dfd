package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Runner runs a roster's agents on reviews. It does only what a review still waits for, so
// it is safe to call again after a crash, or for a request that was delivered twice.
type Runner struct {
	Roster Roster
	Client *client.Client
	Reader *consumer.Reader
	// Watch is called when each task starts and ends. It may be called from several goroutines at once.
	Watch func(Progress)
	// Series, if set, replaces the review's id in a test-first implementer's branch and
	// commits, so that several attempts at one manifest share them.
	Series string
	// Parts, if set, gives the judges their material in place of the review's context.
	Parts Parts
	// Solutions are the candidates' files, for an arbiter.
	Solutions []prompt.Solution
	// Budget, if set, stops the work with an ErrBudget.
	Budget *Budget
}

// errNotNeeded ends work that the review no longer waits for.
var errNotNeeded = errors.New("the review no longer waits for this")

// assignment is one agent's work on one task.
type assignment struct {
	*Runner
	agent *agent
	task  prompt.Task
	// status is the review as it was when the task was assigned.
	status *aggregate.Status
	// budget is Runner.Budget, or an unlimited one if that is nil. spent is the total usage of this task's calls.
	budget *Budget
	spent  events.UsageSum
	// result and note describe what was sent, as in Progress.
	result, note string
}

// work does one task once the agent has a free slot, and reports its progress.
func (r *Runner) work(ctx context.Context, a *agent, task prompt.Task, status *aggregate.Status) error {
	select {
	case a.slots <- struct{}{}:
		defer func() { <-a.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	w := &assignment{Runner: r, agent: a, task: task, status: status, budget: cmp.Or(r.Budget, NewBudget(config.Budget{}))}
	p := Progress{Key: status.Key, Agent: a.Name, Role: task.Role, Judge: task.Judge, Stage: task.Stage}
	do := w.judge
	if task.Role != events.RoleJudge {
		do = w.answer
		p.Items = lists.Map(task.Items, func(item events.RequestItem) string { return item.Item.ID })
	}
	r.Watch(p)
	start := time.Now()
	err := do(ctx)
	p.Done = true
	p.Took = time.Since(start)
	if err == nil {
		p.Result = w.result
		p.Note = w.note
	}
	r.Watch(p)
	stop := w.budget.finish(w)
	switch {
	case err != nil && !errors.Is(err, ErrBudget):
		return err
	case stop:
		// Stop the other running tasks. If any work is left, the next call of FillSeats or Answer returns the ErrBudget.
		return errNotNeeded
	}
	return nil
}

// send delivers what an agent said. It retries for as long as the service is down, so that the work
// is not done twice. A refusal counts as the agent's fault, unless the event only came too late.
func (r *Runner) send(ctx context.Context, key aggregate.Key, sender string, data events.Data) error {
	event, err := events.New("urn:gavel:agent", rand.Text(), key.Review, data)
	if err != nil {
		return fault{err}
	}
	return retry.Until(ctx, retry.Every(time.Second), func() (bool, error) {
		_, err := r.Client.Send(ctx, key.Pipeline, sender, event)
		isDown := errors.Is(err, client.ErrNoService) || errors.Is(err, context.DeadlineExceeded)
		switch refusal, refused := errors.AsType[*events.Refusal](err); {
		case refused && refusal.Code == events.Late:
			return true, errNotNeeded
		case refused:
			return true, fault{refusal}
		case isDown && !errors.Is(err, nats.ErrPermissionViolation):
			return false, nil
		}
		return true, err
	})
}

// runWhile runs do, and stops it if the review is cancelled, times out or gets its answer from somebody else.
func (r *Runner) runWhile(ctx context.Context, key aggregate.Key, wanted func(*aggregate.Status) bool, do func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	done := make(chan error, 1)
	go func() { done <- do(ctx) }()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if errors.Is(err, errNotNeeded) || errors.Is(context.Cause(ctx), errNotNeeded) {
				return nil
			}
			return err
		case <-ticker.C:
			if status, err := r.Reader.Show(ctx, key.Pipeline, key.Review); err == nil && !wanted(status) {
				stop(errNotNeeded)
			}
		}
	}
}
