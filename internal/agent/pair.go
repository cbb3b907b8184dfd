package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// judgePair asks twice, the second time with the pair swapped, and sends one verdict.
// A judge that does not choose the same answer both times abstains.
func (w *assignment) judgePair(ctx context.Context) (err error) {
	first, second := w.task.Pair[0], w.task.Pair[1]
	swapped := w.task
	swapped.Context, err = swapMembers(w.task.Context, first, second)
	if err != nil {
		return fault{err}
	}
	verdict, err := w.choose(ctx, w.task, first, second)
	if err != nil {
		return err
	}
	if voted(verdict) {
		again, err := w.choose(ctx, swapped, second, first)
		if err != nil {
			return err
		}
		verdict = reconcile(verdict, again)
	}
	return w.sendVerdict(ctx, verdict)
}

func reconcile(verdict, again *events.Verdict) *events.Verdict {
	if !voted(again) {
		return again
	}
	verdict.BothOrders = true
	verdict.Partial = verdict.Partial || again.Partial
	if again.Verdict != verdict.Verdict {
		verdict.Reasoning = fmt.Sprintf("It chose %q, and %q with the pair swapped.", verdict.Verdict, again.Verdict)
		verdict.Verdict = events.VerdictAbstain
	}
	return verdict
}

// choose asks the judge once. shown has the real names of the answers in the first and second position. The result uses the real name.
func (w *assignment) choose(ctx context.Context, task prompt.Task, shown ...string) (chosen *events.Verdict, err error) {
	err = w.consult(ctx, task, func(reply []byte, _ bool) error {
		v, err := importer.ParseVerdict("the reply", reply)
		if err != nil {
			return fault{err}
		}
		chosen = &events.Verdict{Verdict: v.Verdict, Reasoning: v.Reasoning, Partial: v.Partial, Model: v.Model, PromptVersion: v.PromptVersion}
		position := slices.IndexFunc(task.Pair, func(name string) bool { return events.Fold(name) == v.Verdict })
		switch {
		case position >= 0:
			chosen.Verdict = events.Fold(shown[position])
		case v.Verdict != "tie" && voted(v):
			// Refuse any other word. It might name a position, such as "first", and giving it twice would wrongly look like the same choice.
			return fault{fmt.Errorf("the verdict is %.40q; give %q, %q or \"tie\"", v.Verdict, task.Pair[0], task.Pair[1])}
		}
		return nil
	})
	return chosen, err
}

func swapMembers(object json.RawMessage, first, second string) (json.RawMessage, error) {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil || members[first] == nil || members[second] == nil {
		return nil, fmt.Errorf("the agent has both_orders, so the review's context needs the members %q and %q", first, second)
	}
	members[first], members[second] = members[second], members[first]
	return json.Marshal(members)
}
