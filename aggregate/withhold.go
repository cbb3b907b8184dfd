package aggregate

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// shortRuling asks the policy for a ruling that claims no result. It still has the judges' findings.
func (r *Review) shortRuling() Ruling {
	hearing := r.hearing()
	hearing.Short = true
	return r.rules.Decide(hearing)
}

// withoutResult returns the ruling with the gate none.
func (ruling Ruling) withoutResult(outcome, reason string) Ruling {
	ruling.Outcome = outcome
	ruling.Gate = events.GateNone
	ruling.Reason = reason
	return ruling
}

// withhold returns a ruling of no decision, whatever the policy would have decided.
func (r *Review) withhold(reason, nextStep string) Ruling {
	ruling := r.shortRuling().withoutResult(events.OutcomeNoDecision, reason)
	ruling.NextSteps = []string{nextStep}
	return ruling
}

// withholdIfPartial turns a pass into no decision if a judge voted without finishing,
// because the part that the judge did not check may hold a reason to fail.
func (r *Review) withholdIfPartial(ruling Ruling) Ruling {
	unfinished := r.seatNames(votedUnfinished)
	if ruling.Gate != events.GatePass || len(unfinished) == 0 {
		return ruling
	}
	return r.withhold(fmt.Sprintf("The review cannot pass, because %s did not finish.", prose.FullList(unfinished)),
		"Find out why a judge did not finish, then run the review again under a new id.")
}

func votedUnfinished(seat Seat) bool { return seat.Voted() && seat.Verdict.Partial }

// withholdIfLimited turns a ruling that passes, or whose follow-ups may pass, into no decision if it may lack a refused verdict.
func (r *Review) withholdIfLimited(ruling Ruling) Ruling {
	_, followsUp := r.rules.(FollowUpper)
	mayPass := ruling.Gate == events.GatePass || ruling.Gate == events.GateFail && followsUp
	if !mayPass || !r.mayLackRefusedVerdict() {
		return ruling
	}
	return r.withhold("The review cannot pass, because the pipeline's limits may have refused a verdict that would change the result.",
		"Have every judge send its verdict again after an over_limit refusal, and run the review again under a new id.")
}

// mayLackRefusedVerdict reports whether a verdict that a limit refused could change the result.
//
// A refused event opens nothing, so a review has no trace of one. Any seat that is silent may belong to a judge who was refused.
func (r *Review) mayLackRefusedVerdict() bool {
	silent := func(seat Seat) bool { return seat.Status == events.Missing }
	return r.limited() && !r.nothingToJudge() && slices.ContainsFunc(r.seats, silent) && !r.outcomeIsCertain()
}
