package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// FillSeats fills the seats that a review awaits and that the roster has agents for.
// The agents run in parallel, except that a committee's stages run one after another.
func (r *Runner) FillSeats(ctx context.Context, status *aggregate.Status) error {
	if err := r.Budget.check(); err != nil {
		return err
	}
	stages := stagesOf(status.Settings)
	seats := map[int][]string{}
	for _, seat := range r.SeatsIn(status) {
		seats[stages[seat]] = append(seats[stages[seat]], seat)
	}
	isOpen := func(now *aggregate.Status) bool { return now.Phase == aggregate.Open && now.Stage == status.Stage }
	return r.runWhile(ctx, status.Key, isOpen, func(ctx context.Context) error {
		for _, stage := range slices.Sorted(maps.Keys(seats)) {
			if err := r.runStage(ctx, status.Key, stage, seats[stage]); err != nil {
				return err
			}
		}
		return nil
	})
}

// SeatsIn returns the seats that the roster's agents have yet to fill. Where seats have no names, agents take the free ones.
func (r *Runner) SeatsIn(status *aggregate.Status) []string {
	seats := slices.DeleteFunc(slices.Clone(status.Awaited), func(seat string) bool {
		return !r.Roster.Serves(status.Pipeline, events.RoleJudge, seat)
	})
	free := status.Seats - status.Heard - len(status.Awaited)
	for _, name := range r.Roster.Seats(status.Pipeline) {
		seated := slices.ContainsFunc(status.Judges, func(j events.Judge) bool { return events.Fold(j.Judge) == events.Fold(name) })
		if free > 0 && !seated {
			seats = append(seats, name)
			free--
		}
	}
	return seats
}

func (r *Runner) runStage(ctx context.Context, key aggregate.Key, stage int, seats []string) error {
	status, err := r.awaitEarlierStages(ctx, key, stage)
	if err != nil {
		return err
	}
	seats = lists.Filter(r.SeatsIn(status), func(seat string) bool { return slices.Contains(seats, seat) })
	return parallel.Do(ctx, len(seats), seats, func(ctx context.Context, seat string) error {
		a := r.Roster.find(key.Pipeline, events.RoleJudge, seat)
		task := taskForSeat(status, seat)
		task.Changes = status.Changes
		task.Solutions = r.solutionsFor(a)
		return r.work(ctx, a, task, status)
	})
}

// solutionsFor returns the solutions to show an agent. For a model it removes their folders, so that local paths do not leave this machine.
func (r *Runner) solutionsFor(a *agent) []prompt.Solution {
	solutions := slices.Clone(r.Solutions)
	if a.model != nil {
		for i := range solutions {
			solutions[i].Folder = ""
		}
	}
	return solutions
}

// judge sends the agent's verdict, or its failure.
func (w *assignment) judge(ctx context.Context) (err error) {
	switch {
	case w.Parts != nil && !w.agent.tool.IsLinter():
		err = w.judgeParts(ctx)
	case len(w.agent.BothOrders) > 0:
		w.task.Pair = w.agent.BothOrders
		err = w.judgePair(ctx)
	default:
		err = w.judgeWhole(ctx)
	}
	if !isFault(err) {
		return err
	}
	verdict := &events.Verdict{Reasoning: err.Error()}
	w.attribute(verdict)
	w.result = events.VerdictFailed
	w.note = verdict.Reasoning
	return w.failSeat(ctx, w.status, verdict)
}

func (w *assignment) judgeWhole(ctx context.Context) error {
	return w.consult(ctx, w.task, func(reply []byte, last bool) error {
		verdict, err := importer.ParseVerdict("the reply", reply)
		if err == nil && w.status.Pending != nil {
			err = complete(verdict, w.task, last)
		}
		if err != nil {
			return fault{err}
		}
		verdict.Stage = cmp.Or(w.task.Stage, verdict.Stage)
		return w.sendVerdict(ctx, verdict)
	})
}

func (w *assignment) sendVerdict(ctx context.Context, verdict *events.Verdict) error {
	w.attribute(verdict)
	w.result = cmp.Or(verdict.Verdict, summarize(verdict))
	w.note = verdict.Reasoning
	return w.send(ctx, w.status.Key, w.task.Judge, verdict)
}

// summarize describes a verdict that has no word such as "approve", by counting its findings or its votes on items.
func summarize(v *events.Verdict) string {
	if len(v.Items) == 0 && v.Findings != nil {
		return wording.Count(len(v.Findings), "finding")
	}
	votes := map[string]int{}
	for _, item := range v.Items {
		votes[cmp.Or(item.Verdict, "scored")]++
	}
	var parts []string
	for _, word := range slices.Backward(lists.SortedKeys(votes)) {
		parts = append(parts, fmt.Sprint(votes[word], " ", word))
	}
	return cmp.Or(strings.Join(parts, ", "), "scored")
}

// failSeat ends the wait for a seat that will not be filled. Any votes on items that the seat has given still count.
func (r *Runner) failSeat(ctx context.Context, status *aggregate.Status, verdict *events.Verdict) error {
	seat := verdict.Judge
	verdict.Verdict = events.VerdictFailed
	if status.Verdicts[seat] != nil && prompt.Under(status.Policy).CountsItemVotes {
		verdict.Verdict = ""
		verdict.Items = map[string]events.ItemVerdict{}
		abstainOnTheRest(verdict, taskForSeat(status, seat).Items)
	}
	if err := r.send(ctx, status.Key, seat, verdict); !errors.Is(err, errNotNeeded) {
		return err
	}
	return nil
}

// complete returns an error if a verdict leaves out items, because the review would go on waiting for that seat.
func complete(verdict *events.Verdict, task prompt.Task, last bool) error {
	if verdict.Verdict == events.VerdictFailed || verdict.Verdict == events.VerdictAbstain {
		return nil
	}
	if last && prompt.Under(task.Policy()).CountsItemVotes && len(verdict.Items) > 0 {
		// On the last try, keep the votes that were given instead of failing the whole seat.
		abstainOnTheRest(verdict, task.Items)
	}
	return checkCovers(verdict.Items, task.Items)
}

func abstainOnTheRest(verdict *events.Verdict, asked []events.RequestItem) {
	for _, item := range asked {
		if _, voted := verdict.Items[item.Item.ID]; !voted {
			verdict.Items[item.Item.ID] = events.ItemVerdict{Verdict: events.VerdictAbstain}
		}
	}
}
