package aggregate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

func unheard(s Seat) bool { return !s.Heard }

// closingTrigger returns the trigger that ends the wait now, or "".
func (r *Review) closingTrigger() events.Trigger {
	if !slices.ContainsFunc(r.seats, unheard) || r.stages != nil && len(r.awaited()) == 0 {
		return events.TriggerAll
	}
	switch r.settings.Close {
	case events.CloseQuorum:
		if r.shortfall(func(s Seat) bool { return s.Voted() && s.Heard }) == "" && !r.mayLackRefusedVerdict() {
			return events.TriggerQuorum
		}
	case events.CloseCertain:
		if r.cannotDecide() || r.outcomeIsCertain() {
			return events.TriggerCertain
		}
	case events.CloseAll:
	}
	return ""
}

// cannotDecide reports whether the review would lack votes even if every unheard seat voted.
func (r *Review) cannotDecide() bool {
	return r.shortfall(func(s Seat) bool { return s.Voted() || !s.Heard }) != ""
}

// outcomeIsCertain reports whether the result is the same whatever the unheard seats do.
// It is false under a team's rule, because no policy can foresee what that will say.
func (r *Review) outcomeIsCertain() bool {
	forecaster, ok := r.rules.(Forecaster)
	return ok && r.rule == nil && r.shortfall(Seat.Voted) == "" && forecaster.Certain(r.hearing())
}

// shortfall says which votes a decision still needs, or returns "". The function counts says which seats to treat as having voted.
func (r *Review) shortfall(counts func(Seat) bool) string {
	votes := lists.Count(r.seats, counts)
	if votes < r.settings.Quorum {
		return fmt.Sprintf("Only %d of %d seats voted, and the quorum is %d.", votes, len(r.seats), r.settings.Quorum)
	}
	return r.lackingRequired(counts)
}

// lackingRequired is like shortfall, but leaves out the quorum.
func (r *Review) lackingRequired(counts func(Seat) bool) string {
	var lacking []string
	for _, name := range r.settings.Require {
		if events.Fold(name) == events.RequireAll {
			if lists.Count(r.seats, counts) < len(r.seats) {
				return "Every seat's vote is required."
			}
			continue
		}
		// A required judge may yet take a free seat.
		seat := cmp.Or(seatAmong(r.seats, name), r.seatOf(""))
		if seat == nil || !counts(*seat) {
			lacking = append(lacking, name)
		}
	}
	if len(lacking) > 0 {
		return fmt.Sprintf("A vote is required from %s.", prose.FullList(lacking))
	}
	return ""
}

// endWait ends the current stage, or the wait of a review that has no stages.
func (s *step) endWait(trigger events.Trigger) {
	if s.review.stages != nil {
		s.endStage()
		return
	}
	s.conclude(trigger)
}

// conclude stops taking verdicts, and decides or starts a consultation.
func (s *step) conclude(trigger events.Trigger) {
	r := s.review
	r.trigger = trigger
	if why := r.shortfall(Seat.Voted); why != "" && !r.nothingToJudge() {
		ruling := r.shortRuling()
		if ruling.Conclusive {
			s.decide(ruling)
			return
		}
		if len(ruling.NextSteps) == 0 {
			ruling.NextSteps = []string{"Find out why votes are missing, then run the review again under a new id."}
		}
		s.decide(ruling.withoutResult(events.OutcomeNoDecision, why))
		return
	}
	if consulter, ok := r.rules.(Consulter); ok {
		r.consultation = consulter.Consult(r.hearing())
		if r.consultation != nil {
			s.startDialogue(Consulting, r.consultation)
			return
		}
	}
	s.decide(r.rules.Decide(r.hearing()))
}

// decide emits the review's one decision, and starts its follow-ups.
func (s *step) decide(ruling Ruling) {
	r := s.review
	r.decision = r.newDecision(r.withholdIfIncomplete(ruling), s.in.Time)
	s.countDecided()
	r.size += pointBytes * r.load().points
	s.emit("decision", r.decision)
	r.end()
	s.updateBatch(func(state *BatchState) { state.decided(r.decision) })
	if rules, ok := r.rules.(FollowUpper); ok && r.decision.Gate != events.GateNone {
		r.followUp = rules.FollowUp(r.hearing())
		if r.followUp != nil {
			s.startDialogue(FollowingUp, r.followUp)
		}
	}
}
