package vote

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Staging implements aggregate.Stager. It calls Open, which caches the parsed params.
func (l latest) Staging(params json.RawMessage) (aggregate.Staging, error) {
	rules, err := l.Open(aggregate.Brief{Settings: events.Settings{Params: params}})
	if staged, ok := rules.(interface{ staging() aggregate.Staging }); ok {
		return staged.staging(), nil
	}
	return aggregate.Staging{}, err
}

func (p Params) staging() aggregate.Staging {
	return aggregate.Staging{Stages: p.Stages, Order: p.Order, SkipOthers: p.SkipOthers}
}

func (p Params) scored() bool { return p.Method == Mean || p.Method == Median }

// checkStages checks what depends on the method. The core checks the rest.
func (p Params) checkStages() error {
	if len(p.Stages) == 0 && p.SkipOthers || len(p.Order) > 0 && !p.staging().TakesSeats() {
		return events.Invalid.Errorf("params.skip_others needs params.stages, and params.order needs a stage with a size; remove the one that has none")
	}
	for i, stage := range p.Stages {
		switch {
		case p.scored() && (p.Threshold == nil || stage.Person):
			return events.Invalid.Errorf("params.stages on scores stop when judges agree on a side of params.threshold; set that, and ask no person")
		case stage.Confidence != nil && len(p.Calibration) == 0:
			return events.Invalid.Errorf("params.stages[%d] has a confidence, which needs params.calibration; learn both with `gavel calibrate --stages`, or use agreement", i)
		}
	}
	return nil
}

// Choices implements aggregate.Overruler. Under Bayes it offers params.labels. Otherwise it offers a choice that passes
// the gate, and one that fails it unless the labels are classes.
func (r plurality) Choices(h aggregate.Hearing) []string {
	if r.Method == Bayes {
		return r.Labels
	}
	choices := slices.Clone(r.Pass)
	for _, each := range r.countVotes(h).byLabel {
		choices = lists.AppendNew(choices, each.label)
	}
	passing := lists.Count(choices, func(choice string) bool { return r.objectionTo(choice, choices) == "" })
	classes := r.Pass == nil && len(choices) > 1 && !slices.ContainsFunc(meaningsOf(choices), func(m meaning) bool { return m != class })
	if passing == len(choices) && !classes {
		choices = lists.AppendNew(choices, "reject")
	}
	if passing == 0 && r.Pass == nil {
		choices = append([]string{"approve"}, choices...)
	}
	return choices
}

// objectionTo says why a person's choice does not pass the gate, or returns "". The choice is read together with the others, as in meaningsOf.
func (p Params) objectionTo(choice string, choices []string) string {
	others := lists.Filter(choices, func(other string) bool { return other != choice })
	pass := passListOf(p)
	return pass.objection(pass.sides(oneVoteEach(slices.Insert(others, 0, choice)...)))
}

// Overrule implements aggregate.Overruler. The detail lists the judges' votes, and has no share or confidence.
func (r plurality) Overrule(h aggregate.Hearing, choice string, choices []string) aggregate.Ruling {
	ruling := policykit.NewRuling(h, fmt.Sprintf("The judges left it open, and a person chose %q.", choice))
	ruling.Outcome = Decided
	ruling.Gate = events.GatePass
	if r.objectionTo(choice, choices) != "" {
		ruling.Gate = events.GateFail
		ruling.Reason += " That label does not pass."
	}
	detail := r.newDetail(h)
	detail.Label = choice
	detail.Labels = r.countVotes(h).labels()
	ruling.Detail = detail
	return passListOf(r.Params).warn(ruling, h)
}
