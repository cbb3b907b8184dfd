package triage

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// The choices in an answer.
const (
	ChoiceImplemented = "implemented" // the implementer's
	ChoiceFailed      = "failed"      // the implementer's
	ChoiceImplement   = "implement"   // the owner's
	ChoiceReject      = "reject"      // the owner's
	ChoiceApply       = "apply"       // the user's
	ChoiceSkip        = "skip"        // the user's
	ChoiceDefer       = "defer"       // the owner's and the user's
)

func choices(role events.Role) []string {
	switch role {
	case events.RoleImplementer:
		return []string{ChoiceImplemented, ChoiceFailed}
	case events.RoleOwner:
		return []string{ChoiceImplement, ChoiceDefer, ChoiceReject}
	default:
		return []string{ChoiceApply, ChoiceSkip, ChoiceDefer}
	}
}

func (f *followUp) Answer(a *events.Answer) (settled bool, err error) {
	if err := f.checkAnswer(a); err != nil {
		return false, err
	}
	for _, t := range f.open() {
		if choice, ok := a.Items[t.asked.Item.ID]; ok {
			t.take(events.Fold(choice.Choice), a.By, choice.Reasoning)
			if f.recordsCommit && t.status == StatusImplemented {
				t.commit = strings.TrimSpace(choice.Commit)
			}
		} else if a.Error != "" {
			t.takeError(a.By, a.Error)
		}
	}
	return len(f.open()) == 0, nil
}

// checkAnswer lets an answer repeat items that are already answered, as long as it also has a new one.
func (f *followUp) checkAnswer(a *events.Answer) error {
	open := f.open()
	var stale []string
	for _, id := range lists.SortedKeys(a.Items) {
		i, known := f.index[id]
		switch choice := a.Items[id].Choice; {
		case known && slices.Contains(open, &f.tasks[i]):
			if !slices.Contains(choices(f.role), events.Fold(choice)) {
				return events.Invalid.Errorf("items.%s.choice is %q; send %s", id, choice, prose.Choices(choices(f.role)))
			}
		case known && (f.tasks[i].waitsFor == "" || slices.Contains(f.batch, &f.tasks[i])):
			stale = append(stale, id)
		default:
			return events.Invalid.Errorf("items.%s is not in this request; answer for %s", id, listIDs(open))
		}
	}
	switch {
	case len(open) == 0:
		return events.Late.Errorf("no request is waiting for an answer")
	case a.Error != "" || len(a.Items) > len(stale):
		return nil
	case len(stale) > 0:
		return events.Late.Errorf("the first answer for %s stands; the request still waits for %s", prose.List(stale), listIDs(open))
	default:
		return events.Invalid.Errorf("items is missing; give a choice (%s) for %s", prose.Choices(choices(f.role)), listIDs(open))
	}
}

func listIDs(tasks []*task) string {
	return prose.List(lists.Map(tasks, func(t *task) string { return t.asked.Item.ID }))
}

// take moves a task on by a valid choice from the role that it waits for.
func (t *task) take(choice, by, reasoning string) {
	role := string(t.waitsFor)
	switch choice {
	case ChoiceImplement, ChoiceApply:
		t.sendToImplementer(role, by, reasoning)
	case ChoiceImplemented:
		// The decision was that of whoever sent the item to the implementer.
		t.settle(StatusImplemented, t.decider, t.by, strings.TrimSpace(t.reasoning+"\n"+reasoning))
	case ChoiceFailed:
		t.settle(StatusFailed, role, by, reasoning)
	case ChoiceReject:
		t.settle(StatusRejected, role, by, reasoning)
	case ChoiceSkip:
		t.settle(StatusSkipped, role, by, reasoning)
	case ChoiceDefer:
		t.settle(StatusDeferred, role, by, reasoning)
	}
}

func (t *task) takeError(by, problem string) {
	if t.waitsFor == events.RoleImplementer {
		t.take(ChoiceFailed, by, problem)
		return
	}
	t.take(ChoiceDefer, by, "The "+string(t.waitsFor)+" could not answer: "+problem)
}
