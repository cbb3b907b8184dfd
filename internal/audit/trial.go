package audit

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard"
)

// try decides a review again under the change. It uses all of the review's entries, even late ones, because under other settings they may be in time.
func (c *Change) try(ctx context.Context, r *pass, s *saved) (t trial, err error) {
	t.Key = s.Key
	review, inputs, err := r.restore(ctx, s)
	if err != nil {
		return t, err
	}
	if review == nil || review.Status().Decision == nil {
		t.unfit = "some of its events have gone from the log"
		return t, nil
	}
	status := review.Status()
	t.Label = status.Label
	t.judges = status.Judges
	dropped := lists.Count(status.Judges, func(j events.Judge) bool { return c.drops(j.Judge) })
	engine := r.engine.Adjusted(func(s events.Settings) events.Settings { return c.apply(s, dropped) })
	inputs = slices.DeleteFunc(inputs, func(in *aggregate.Input) bool { return in.Event.Type == events.TypeVerdict && c.drops(in.Sender) })
	retried, err := decideUnder(engine, s.Key, inputs)
	if err != nil {
		return t, err
	}
	if retried == nil {
		retried = &aggregate.Status{Rules: status.Rules}
		retried.Decision = &events.Decision{Policy: status.Policy, Outcome: events.OutcomeNoDecision, Gate: events.GateNone, Reason: "No other judge voted."}
		switch refusal := firstRefusal(engine, inputs); {
		case refusal == nil:
		case refusal.Code == events.Late:
			retried.Decision.Reason = "Its batch would have ended before it opened."
		default:
			t.unfit = refusal.Message
			return t, nil
		}
	}
	t.Was = resultOf(status, t.Label)
	t.Would = resultOf(retried, t.Label)
	t.differs = t.Was.Outcome != t.Would.Outcome || t.Was.Gate != t.Would.Gate || t.Was.Choice != t.Would.Choice
	return t, nil
}

// decideUnder applies the entries, and then ticks until the review is decided. It returns nil if they open no review.
func decideUnder(engine *aggregate.Engine, key aggregate.Key, inputs []*aggregate.Input) (*aggregate.Status, error) {
	ledger := engine.Ledger()
	review, err := ledger.Restore(key, inputs)
	if err != nil || review == nil {
		return nil, err
	}
	last := inputs[len(inputs)-1]
	for sequence, now := last.Sequence, last.Time; review.Phase() == aggregate.Open || review.Phase() == aggregate.Consulting; {
		sequence++
		now = now.Add(events.MaxTimeout + time.Second)
		body, err := json.Marshal(aggregate.Tick{Key: key, Sent: review.Timer().Unsent})
		if err != nil {
			return nil, err
		}
		if _, err := ledger.Apply(aggregate.Read(aggregate.Entry{Sequence: sequence, Time: now, Subject: "gavel.log.0." + aggregate.TickToken, Body: body})); err != nil {
			return nil, err
		}
	}
	return review.Status(), nil
}

// firstRefusal says why the entries open no review, or returns nil if none of them could have.
func firstRefusal(engine *aggregate.Engine, inputs []*aggregate.Input) *events.Refusal {
	ledger := engine.Ledger()
	for _, in := range inputs {
		result, _ := ledger.Apply(in) // cannot fail: the first pass applied the same inputs
		if refusal := result.Receipt.Refusal; refusal != nil && in.Data != nil && refusal.Code != events.NotOpen {
			return refusal
		}
	}
	return nil
}

func resultOf(status *aggregate.Status, label string) Result {
	d := status.Decision
	result := Result{Outcome: d.Outcome, Gate: d.Gate, Reason: d.Reason}
	if d.Rule != nil {
		result.RuleError = d.Rule.Error
	}
	var detail struct{ Label, Winner string }
	if json.Unmarshal(d.Detail, &detail) == nil {
		result.Choice = detail.Label + detail.Winner
	}
	if right, known := scorecard.Agrees(status.Rules, d, label); known {
		result.Right = &right
	}
	return result
}
