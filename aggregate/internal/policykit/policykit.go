// Package policykit has the steps that several built-in policies share. Released versions
// of those policies use it, so its results and its messages must not change.
package policykit

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// NewRuling returns a ruling of no decision, with the judges' findings, suggestions and strengths merged and ranked.
func NewRuling(h aggregate.Hearing, reason string) aggregate.Ruling {
	return aggregate.Ruling{
		Outcome: events.OutcomeNoDecision, Gate: events.GateNone, Reason: reason,
		Findings:    aggregate.Rank(h.Merge(h.Findings())),
		Suggestions: aggregate.Rank(h.Merge(h.Suggestions())),
		Strengths:   aggregate.Rank(h.Merge(h.Strengths())),
	}
}

// FoldNumbers checks a param that gives each judge a number from 0 to most, and returns it with the names folded.
// remedy is the advice at the end of the error for a number that is out of range.
func FoldNumbers(field string, byJudge map[string]float64, most float64, remedy string) (map[string]float64, error) {
	folded := make(map[string]float64, len(byJudge))
	for _, judge := range lists.SortedKeys(byJudge) {
		number := byJudge[judge]
		if !(number >= 0 && number <= most) {
			return nil, events.Invalid.Errorf("%s.%.200s is %v; %s", field, judge, number, remedy)
		}
		if other, twice := folded[events.Fold(judge)]; twice && other != number {
			return nil, events.Invalid.Errorf("%s names %.200q twice, since case does not count; keep one", field, judge)
		}
		folded[events.Fold(judge)] = number
	}
	return folded, nil
}
