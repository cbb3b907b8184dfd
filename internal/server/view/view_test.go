package view_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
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

func TestAnOutcomesBadgeDependsOnItsPolicy(t *testing.T) {
	for _, c := range []struct {
		policy, outcome string
		gate            events.Gate
		want            string
	}{
		{"vote", "decided", events.GateFail, "{Fail bad}"},
		{"own", "decided", events.GateFail, "{Decided bad}"},
		{"synthesis", "conditional_approval", events.GatePass, "{Conditional approval warning}"},
		{"own", "conditional_approval", events.GatePass, "{Conditional approval good}"},
		{"panel", "needs_revision", events.GateFail, "{Needs revision warning}"},
		{"own", "needs_revision", events.GateFail, "{Needs revision bad}"},
		{"vote", "no_decision", events.GateNone, "{No decision warning}"},
	} {
		state := view.SummaryOf(aggregate.Summary{Policy: c.policy, Outcome: c.outcome, Gate: c.gate}).State
		if got := fmt.Sprint(state); got != c.want {
			t.Errorf("%s under %s is %s, want %s", c.outcome, c.policy, got, c.want)
		}
	}
}

func TestAPageHasItsPolicysPart(t *testing.T) {
	for policy, want := range map[string]report.Page{
		"arbitration": {Labels: []string{"a", "returned"}},
		"code_review": {Labels: []string{"pass", "fail"}, FindingsByFile: true, HideQuorum: true},
		"vote":        {Labels: []string{"right", "wrong"}, Confidence: "93.1%"},
		"own":         {Labels: []string{"pass", "fail"}},
	} {
		status := &aggregate.Status{
			Summary:  aggregate.Summary{Policy: policy, Outcome: "decided", Gate: events.GatePass},
			Settings: events.Settings{Params: []byte(`{"labels": ["Wrong", "right"], "pass": ["right"]}`)},
			Items:    []events.Item{{ID: "a"}},
			Decision: &events.Decision{Detail: []byte(`{"confidence": 0.931}`)},
		}
		if got := view.ReviewOf(status).Page; !reflect.DeepEqual(got, want) {
			t.Errorf("under %s the page has %+v, want %+v", policy, got, want)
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
