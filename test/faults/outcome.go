//go:build unix

package main

import (
	"cmp"
	"slices"
)

// ruling is the result that the policy's page in the manual gives for a review's votes. An empty outcome is not checked.
type ruling struct{ outcome, gate, winner string }

var noDecision = ruling{outcome: "no_decision", gate: "none"}

func (r *review) ruling(end ending) ruling {
	cast := end.cast()
	switch {
	case end.trigger == "cancelled":
		return ruling{outcome: "cancelled", gate: "none"}
	case r.policy == "code_review":
		return ruleOnCode(cast, len(r.seats))
	case 2*len(cast) <= len(r.seats):
		return noDecision
	case r.policy == "panel":
		return ruleAsPanel(cast)
	case r.policy == "vote":
		return ruleByVote(cast, cmp.Or(end.passing, "approve"))
	case r.policy == "synthesis":
		return ruleAsCommittee(cast, len(r.seats))
	case r.policy == "arbitration":
		return arbitrate(cast)
	}
	// The item a blocks the gate until it is implemented.
	return ruling{outcome: "routed", gate: "fail"}
}

func count(cast []ballot, is func(ballot) bool) (n int) {
	for _, b := range cast {
		if is(b) {
			n++
		}
	}
	return n
}

func says(word string) func(ballot) bool { return func(b ballot) bool { return b.word == word } }

func foundHigh(b ballot) bool { return b.high }

func ruleOnCode(cast []ballot, seats int) ruling {
	switch {
	case count(cast, foundHigh) > 0:
		return ruling{outcome: "changes_requested", gate: "fail"}
	case len(cast) < seats:
		return noDecision
	}
	// Whether it is approved or commented depends on merging, which the model does not have.
	return ruling{gate: "pass"}
}

func ruleAsPanel(cast []ballot) ruling {
	switch approvals := count(cast, says("approve")); {
	case 4*approvals >= 3*len(cast):
		return ruling{outcome: "approved", gate: "pass"}
	case 5*approvals >= 2*len(cast):
		return ruling{outcome: "needs_revision", gate: "fail"}
	}
	return ruling{outcome: "rejected", gate: "fail"}
}

func ruleByVote(cast []ballot, passing string) ruling {
	switch votes := count(cast, says(passing)); {
	case 2*votes > len(cast):
		return ruling{outcome: "decided", gate: "pass"}
	case 2*votes < len(cast):
		return ruling{outcome: "decided", gate: "fail"}
	}
	return noDecision
}

func ruleAsCommittee(cast []ballot, seats int) ruling {
	blocks := count(cast, says("block"))
	backed := count(cast, func(b ballot) bool { return b.word == "block" && b.high })
	concerns := count(cast, says("concerns")) + blocks - backed
	switch {
	case backed >= 2 || blocks == len(cast):
		return ruling{outcome: "blocked", gate: "fail"}
	case backed == 0 && count(cast, foundHigh) <= 2 && concerns <= 1 && len(cast) == seats:
		return ruling{outcome: "approved", gate: "pass"}
	}
	return ruling{outcome: "conditional_approval", gate: "pass"}
}

// arbitrate gives a tie to a, which is listed first.
func arbitrate(cast []ballot) ruling {
	total := func(candidate int) float64 {
		var points []int
		for _, b := range cast {
			points = append(points, b.syntax[candidate])
		}
		slices.Sort(points)
		return fixedPoints + float64(points[len(points)/2]+points[(len(points)-1)/2])/2
	}
	a, b := total(0), total(1)
	switch {
	case a >= leastScore && a >= b-2:
		return ruling{outcome: "selected", gate: "pass", winner: "a"}
	case b >= leastScore:
		return ruling{outcome: "selected", gate: "pass", winner: "b"}
	}
	return ruling{outcome: "returned", gate: "fail"}
}

// followUps lists the roles that a triage must ask, in order. Every answer in the plan accepts the item a and rejects b.
func (r *review) followUps(cast []ballot) (roles []string) {
	yes := count(cast, func(b ballot) bool { return b.yes })
	userDecides := 2*yes <= len(r.seats)
	switch {
	case userDecides:
		roles = append(roles, "user")
	case yes < len(r.seats):
		roles = append(roles, "owner")
	}
	if r.answered || yes == len(r.seats) {
		roles = append(roles, "implementer")
	}
	if len(cast) < len(r.seats) && !userDecides {
		roles = append(roles, "user")
	}
	return roles
}
