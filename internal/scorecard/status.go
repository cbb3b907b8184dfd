package scorecard

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// FromStatus reads a review of the log. It returns false for one that is undecided
// or cancelled, and for one whose policy panics, so that the others are still scored.
func FromStatus(status *aggregate.Status) (r Review, ok bool) {
	defer func() { _ = recover() }()
	d := status.Decision
	rules := status.Rules
	if d == nil || d.Outcome == events.OutcomeCancelled {
		return r, false
	}
	_, countsVotes := rules.(aggregate.VoteCounter)
	r.Learnable = countsVotes
	r.Truth, r.Answer = readLabel(rules, d, status.Label)
	r.ID = status.Review
	r.Label = status.Label
	r.pickedAsDisputed = status.LabelDisputed
	r.Unusable = status.Label != "" && r.Truth == ""
	var seats []aggregate.Seat
	// A person who was the last stage is left out, because params can neither ask nor weigh them as a judge.
	judges := lists.Filter(d.Judges, func(j events.Judge) bool { return j.Judge != aggregate.PersonSeat })
	r.CutShort = status.Stage > 0 && len(judges) < len(d.Settings.Judges)
	for _, judge := range judges {
		b := ballotOf(judge, d)
		seat := aggregate.Seat{Judge: judge.Judge, Status: judge.Status, Heard: true}
		if judge.Status != events.Missing {
			seat.Verdict = &events.Verdict{}
		}
		if v := status.Verdicts[judge.Judge]; v != nil {
			seat.Verdict = withoutProse(v, countsVotes)
			seat.Word, _ = rules.Check(v) // it was accepted when it was sent
			b.read(rules, v, seat.Word, r.Truth)
			r.Learnable = r.Learnable && b.Score == nil
		}
		seats = append(seats, seat)
		r.Ballots = append(r.Ballots, b)
	}
	if r.votes() >= max(d.Settings.Quorum, 2) && !lacksRequired(d) {
		r.markDecisive(rules, append(seats, freeSeats(status.Seats-len(seats))...))
	}
	return r, true
}

// ballotOf returns a ballot with what the decision records about a judge. Ballot.read fills in the vote.
func ballotOf(judge events.Judge, d *events.Decision) Ballot {
	took := judge.HeardAt.Sub(d.OpenedAt)
	return Ballot{
		Judge: judge.Judge, Status: judge.Status, Model: judge.Model, PromptVersion: judge.PromptVersion, BothOrders: judge.BothOrders,
		Took: took, Timed: judge.Status == events.Counted && took >= 0, TimedOut: judge.Status == events.Missing && d.Trigger == events.TriggerTimeout,
		Usage: judge.Usage, Inherited: judge.InheritedFrom != "",
	}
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

// withoutProse drops the texts that cannot change an outcome, since merging them is most of the work of deciding.
func withoutProse(v *events.Verdict, countsVotes bool) *events.Verdict {
	bare := *v
	bare.Suggestions = nil
	bare.Strengths = nil
	if countsVotes {
		bare.Findings = nil
		bare.Reasoning = ""
	}
	return &bare
}

// markDecisive decides again without each judge's seat. It ignores the quorum,
// because otherwise everyone would be decisive in a review that only just reached it.
func (r *Review) markDecisive(rules aggregate.Rules, seats []aggregate.Seat) {
	with := result(rules, seats)
	for i := range r.Ballots {
		if seats[i].Voted() {
			r.Ballots[i].Decisive = result(rules, slices.Delete(slices.Clone(seats), i, i+1)) != with
		}
	}
}

// result is all that a ruling settles: the outcome, the gate, and the policy's own answer, such as the winner.
func result(rules aggregate.Rules, seats []aggregate.Seat) [3]string {
	ruling := rules.Decide(aggregate.Hearing{Seats: seats})
	answer := ""
	if scorer, ok := rules.(aggregate.Scorer); ok {
		detail, _ := json.Marshal(ruling.Detail) // a detail that cannot be written gives no answer
		answer = scorer.Result(&events.Decision{Outcome: ruling.Outcome, Gate: ruling.Gate, Detail: detail})
	}
	return [3]string{ruling.Outcome, string(ruling.Gate), answer}
}
