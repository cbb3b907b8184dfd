package panel

import (
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Staging implements aggregate.Stager.
func (latest) Staging(raw json.RawMessage) (aggregate.Staging, error) {
	params, err := readParams(aggregate.Brief{Settings: events.Settings{Params: raw}})
	if err != nil {
		return aggregate.Staging{}, err
	}
	if slices.ContainsFunc(params.Stages, func(s aggregate.Stage) bool { return s.Confidence != nil || s.Choices != nil }) {
		return aggregate.Staging{}, events.Invalid.Errorf("a panel's params.stages take no confidence or choices; use agreement, or the vote policy")
	}
	return aggregate.Staging{Stages: params.Stages}, nil
}

func readParams(brief aggregate.Brief) (params Params, err error) {
	err = brief.ReadParams(&params)
	return params, err
}

// agreeing counts the votes on the same side as the outcome.
func (c count) agreeing() int {
	if c.outcome() == Approved {
		return c.approve
	}
	return c.reject
}

// Choices implements aggregate.Overruler.
func (rules) Choices(aggregate.Hearing) []string { return []string{Approve, Reject} }

// Overrule implements aggregate.Overruler. The person's choice replaces the vote count, but a veto still applies.
func (r rules) Overrule(h aggregate.Hearing, choice string, _ []string) aggregate.Ruling {
	votes := r.count(h)
	outcome, objection := votes.applyVetoes()
	if choice == Reject {
		outcome = Rejected
		objection = ""
	}
	ruling := r.ruling(h, votes, outcome)
	ruling.Reason = "The judges left it open, and a person chose to " + choice + objection + "."
	return ruling
}
