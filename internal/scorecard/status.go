package scorecard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

var policies = builtin.Policies()

// FromStatus reads a review of the log. It returns false for one that is undecided or cancelled.
func FromStatus(status *aggregate.Status) (Review, bool) {
	d := status.Decision
	if d == nil || d.Outcome == events.OutcomeCancelled {
		return Review{}, false
	}
	s, rules := scaleOf(d), rulesOf(status)
	r := Review{Plain: s.byLabel() || d.Policy == panel.Name, Ballots: make([]Ballot, len(d.Judges))}
	r.Truth, r.Answer = s.read(status.Label)
	r.Unusable = status.Label != "" && r.Truth == ""
	seats := make([]aggregate.Seat, len(d.Judges))
	for i, judge := range d.Judges {
		b := Ballot{Judge: judge.Judge, Status: judge.Status, Took: judge.HeardAt.Sub(d.OpenedAt)}
		b.TimedOut = judge.Status == events.Missing && d.Trigger == events.TriggerTimeout
		b.Timed = judge.Status == events.Counted && b.Took >= 0
		seats[i] = aggregate.Seat{Judge: judge.Judge, Status: judge.Status, Heard: true}
		if judge.Status != events.Missing {
			seats[i].Verdict = &events.Verdict{}
		}
		if v := status.Verdicts[judge.Judge]; v != nil {
			if seats[i].Verdict, seats[i].Word = essence(v, d.Policy), v.Verdict; rules != nil {
				seats[i].Word, _ = rules.Check(v) // it was accepted when it was sent
			}
			s.fill(&b, v, seats[i].Word, r.Truth)
		}
		r.Ballots[i] = b
	}
	if rules != nil && r.votes() >= max(d.Settings.Quorum, 2) && !lacksRequired(d) {
		r.markDecisive(rules, append(seats, freeSeats(status.Seats-len(seats))...))
	}
	return r, true
}

// rulesOf opens the review's policy again. It returns nil for a policy that is not built in.
func rulesOf(status *aggregate.Status) aggregate.Rules {
	for _, policy := range policies {
		if p := policy.Describe(); p.Name == status.Policy && p.Version == status.Decision.PolicyVersion {
			if rules, err := policy.Open(aggregate.Brief{Settings: status.Settings, Items: status.Items, Context: status.Context}); err == nil {
				return rules
			}
		}
	}
	return nil
}

func lacksRequired(d *events.Decision) bool {
	return slices.ContainsFunc(d.Settings.Require, func(name string) bool {
		if events.Fold(name) == events.RequireAll {
			return d.Missing > 0
		}
		return !slices.ContainsFunc(d.Judges, func(j events.Judge) bool { return j.Status == events.Counted && strings.EqualFold(j.Judge, name) })
	})
}

func freeSeats(n int) []aggregate.Seat {
	return slices.Repeat([]aggregate.Seat{{Status: events.Missing}}, max(n, 0))
}

// essence drops the texts that cannot change an outcome, since merging them is most of the work of deciding.
func essence(v *events.Verdict, policy string) *events.Verdict {
	bare := *v
	bare.Suggestions, bare.Strengths = nil, nil
	if policy == panel.Name || policy == vote.Name {
		bare.Findings, bare.Reasoning = nil, ""
	}
	return &bare
}

// markDecisive decides again without each judge's seat. The quorum is set aside,
// or in a review that only just reached it everyone would be decisive.
func (r *Review) markDecisive(rules aggregate.Rules, seats []aggregate.Seat) {
	with := result(rules, seats)
	for i := range r.Ballots {
		if seats[i].Voted() {
			r.Ballots[i].Decisive = result(rules, slices.Delete(slices.Clone(seats), i, i+1)) != with
		}
	}
}

// result is all that a ruling settles: the outcome, the gate, and the winner or the items' routes.
func result(rules aggregate.Rules, seats []aggregate.Seat) string {
	ruling := rules.Decide(aggregate.Hearing{Seats: seats})
	parts := []string{ruling.Outcome, string(ruling.Gate)}
	switch detail := ruling.Detail.(type) {
	case vote.Detail:
		parts = append(parts, detail.Label)
	case arbitration.Detail:
		if detail.Winner != nil {
			parts = append(parts, *detail.Winner)
		}
	case triage.Detail:
		for _, item := range detail.Items {
			parts = append(parts, string(item.Route))
		}
	}
	return strings.Join(parts, "\n")
}

// passOf returns the labels that pass a vote's gate, or nil if its params do not list them.
func passOf(params json.RawMessage) []string {
	var p struct {
		Pass []string `json:"pass"`
	}
	_ = aggregate.ReadFields("params", params, &p) // they were valid when the review opened
	return p.Pass
}
