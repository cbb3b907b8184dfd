package view_test

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/server/view"
)

func TestOnlyAStandingPassIsShownAsGood(t *testing.T) {
	for want, change := range map[string]func(*aggregate.Summary){
		"pass {Approved good} []":                                  func(*aggregate.Summary) {},
		"pass {Approved good} [{Degraded warning}]":                func(s *aggregate.Summary) { s.Degraded = true },
		"fail {Overridden to fail bad} [{Was: Approved muted}]":    func(s *aggregate.Summary) { s.Override = events.GateFail },
		"fail {Fail after follow-ups bad} [{Was: Approved muted}]": func(s *aggregate.Summary) { s.FollowUpGate = events.GateFail },
		"none {Superseded muted} [{Was: Approved muted}]": func(s *aggregate.Summary) {
			s.Override = events.GatePass
			s.SupersededBy = "later"
		},
		" {Open busy} []": func(s *aggregate.Summary) { *s = aggregate.Summary{Phase: aggregate.Open} },
	} {
		summary := aggregate.Summary{Phase: aggregate.Finished, Outcome: "approved", Gate: events.GatePass}
		change(&summary)
		s := view.SummaryOf(summary).Standing
		if got := fmt.Sprintf("%s %v %v", s.Gate, s.State, s.Flags); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAWaitGoesByTheLatestAmendment(t *testing.T) {
	status := &aggregate.Status{Decision: &events.Decision{Gate: events.GatePass}}
	status.Overrides = []*events.Overridden{{Gate: events.GatePass}, {Gate: events.GateFail}}
	if gate := view.WaitResult(status).Gate(); gate != events.GateFail {
		t.Errorf("after two overrides the gate is %s", gate)
	}
	status.Overrides = nil
	status.SupersededBy = "later"
	if gate := view.WaitResult(status).Gate(); gate != events.GateNone {
		t.Errorf("a superseded attempt has the gate %s", gate)
	}
}

func TestEachFindingIsInOneList(t *testing.T) {
	used := &events.Dismissed{Finding: events.Point{Title: "as dismissed"}}
	used.Sequence = 1
	unused := &events.Dismissed{Finding: events.Point{Title: "not raised again"}}
	unused.Sequence = 2
	restored := &events.Point{Title: "restored", Standing: "dismissed"}
	f := view.FindingsOf(&aggregate.Status{
		Dismissed: []*events.Dismissed{used, unused},
		Raised:    []aggregate.Raised{{Finding: &events.Point{Title: "as raised"}, Dismissal: used}, {Finding: restored, Restored: true}},
	})
	if len(f.Listed) != 1 || f.Listed[0].Standing != "" || restored.Standing != "dismissed" {
		t.Errorf("the listed findings are %+v, and the decision's own is now %+v", f.Listed, restored)
	}
	if len(f.Dismissed) != 2 || f.Dismissed[0].Raised.Title != "as raised" || f.Dismissed[1].Dismissal != unused || f.Dismissed[1].Raised != nil {
		t.Errorf("the dismissed findings are %+v", f.Dismissed)
	}
}

func TestABatchWithErasedDecisionsCostsAtLeastTheRest(t *testing.T) {
	for decided, want := range map[int]string{1: "$0.25", 2: "at least $0.25"} {
		sum := view.NewBatchCosts(&events.Batch{Decided: decided})
		sum.Add(&events.Decision{Usage: &events.Usage{CostUSD: new(0.25)}})
		if got := sum.Costs().Total.Text; got != want {
			t.Errorf("with %d decided the cost is %q, want %q", decided, got, want)
		}
	}
}
