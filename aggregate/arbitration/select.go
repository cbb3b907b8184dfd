package arbitration

import (
	"math/big"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// tieMargin is how many points behind the best total a candidate may be and still count as tied.
const tieMargin = 2

func (r *rules) Decide(h aggregate.Hearing) aggregate.Ruling {
	detail, entrants := r.scoreAll(h)
	ruling := policykit.NewRuling(h, "")
	switch tied := r.contenders(entrants); {
	case h.Short:
		detail.Rationale = "No winner is named, because the review ended without the votes that it needs."
	case len(detail.Unscored) > 0:
		detail.Rationale = explainUnscored(detail.Unscored)
		ruling.NextSteps = []string{"Supply the missing categories, from a judge or in the solution package, and open a new review."}
	case len(tied) == 0:
		ruling.Outcome = Returned
		ruling.Gate = events.GateFail
		detail.NextStage = StageDevelopment
		detail.Rationale = r.explainReturn(entrants)
		ruling.NextSteps = r.returnSteps(entrants)
	default:
		ruling.Outcome = Selected
		ruling.Gate = events.GatePass
		detail.NextStage = StageIntegration
		detail.selectWinner(tied, entrants)
		ruling.NextSteps = []string{"Move the solution of " + *detail.Winner + " to integration."}
	}
	ruling.Reason = detail.Rationale
	ruling.Detail = detail
	return ruling
}

// scoreAll returns the report so far, and the candidates who have a total.
func (r *rules) scoreAll(h aggregate.Hearing) (Detail, []*entrant) {
	detail := Detail{DevelopersScored: []string{}, Scores: map[string]Score{}, MinScore: r.minScore, Blocked: r.blocked}
	var entrants []*entrant
	for _, c := range r.approved {
		e := score(c, h)
		if len(e.lacks) > 0 {
			detail.Unscored = append(detail.Unscored, Unscored{ID: e.id, Categories: e.lacks})
			continue
		}
		entrants = append(entrants, &e)
		detail.DevelopersScored = append(detail.DevelopersScored, e.id)
		detail.Scores[e.id] = e.Score
	}
	return detail, entrants
}

// contenders returns the candidates that reach the minimum and are within the tie margin of the best, in the order given.
func (r *rules) contenders(entrants []*entrant) []*entrant {
	if len(entrants) == 0 {
		return nil
	}
	least := exact.Of(r.minScore)
	floor := exact.Sum(best(entrants).total, exact.Of(-tieMargin))
	return lists.Filter(entrants, func(e *entrant) bool { return e.total.Cmp(least) >= 0 && e.total.Cmp(floor) >= 0 })
}

func best(entrants []*entrant) *entrant {
	return slices.MaxFunc(entrants, func(a, b *entrant) int { return a.total.Cmp(b.total) })
}

func (d *Detail) selectWinner(tied, all []*entrant) {
	winner := tied[0]
	if len(tied) > 1 {
		var step string
		winner, step = breakTie(tied)
		d.TieBreakerUsed = true
		d.TieBreaker = &step
		d.Tied = lists.Map(tied, func(e *entrant) string { return e.id })
	}
	d.Winner = &winner.id
	d.WinningScore = &winner.TotalScore
	others := lists.Filter(all, func(e *entrant) bool { return e != winner })
	if len(others) > 0 {
		d.Margin = new(exact.Float(new(big.Rat).Sub(winner.total, best(others).total)))
	}
	d.Rationale = d.explainWin(winner, tied, others)
}

var tieBreakers = [...]struct {
	name   string
	figure func(*entrant) *float64
}{
	{BySimplicity, func(e *entrant) *float64 { return e.Package.SimplicityScore }},
	{ByCoverage, func(e *entrant) *float64 { return e.Package.TestCoverage.Percent() }},
}

func breakTie(tied []*entrant) (winner *entrant, step string) {
	for _, breaker := range tieBreakers {
		if slices.Contains(lists.Map(tied, breaker.figure), nil) {
			continue
		}
		figure := func(e *entrant) float64 { return *breaker.figure(e) }
		highest := slices.Max(lists.Map(tied, figure))
		tied = lists.Filter(tied, func(e *entrant) bool { return figure(e) == highest })
		if len(tied) == 1 {
			return tied[0], breaker.name
		}
	}
	return tied[0], ByOrder
}
