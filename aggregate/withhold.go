package aggregate

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// shortRuling calls the policy with Hearing.Short set. The ruling claims no result, but still has the judges' findings.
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

// withholdIfIncomplete turns a ruling into no decision if it could lead to a pass that rests on incomplete verdicts.
// That includes a failed gate under a policy with follow-ups, because they may turn it into a pass.
func (r *Review) withholdIfIncomplete(ruling Ruling) Ruling {
	_, followsUp := r.rules.(FollowUpper)
	mayPass := ruling.Gate == events.GatePass || ruling.Gate == events.GateFail && followsUp
	if !mayPass {
		return ruling
	}
	// The part that a judge did not check may hold a reason to fail.
	if unfinished := r.seatNames(Seat.unfinished); len(unfinished) > 0 {
		return r.withhold(fmt.Sprintf("The review cannot pass, because %s did not finish.", prose.FullList(unfinished)),
			"Find out why a judge did not finish, then run the review again under a new id.")
	}
	if r.mayLackRefusedVerdict() {
		return r.withhold("The review cannot pass, because the pipeline's limits may have refused a verdict that would change the result.",
			"Have every judge send its verdict again after an over_limit refusal, and run the review again under a new id.")
	}
	return ruling
}

// mayLackRefusedVerdict reports whether a verdict that a limit refused could change the result.
//
// A refused event opens no review, so the review has no record of it. Any judge who has not been heard may have been refused.
func (r *Review) mayLackRefusedVerdict() bool {
	silent := func(seat Seat) bool { return seat.Status == events.Missing }
	return r.limited() && !r.nothingToJudge() && slices.ContainsFunc(r.seats, silent) && !r.outcomeIsCertain()
}
