// Package vote is the policy for any other panel: the label with the most
// weight wins, or the judges' scores are averaged.
package vote

import (
	"cmp"
	"math/big"
	"slices"
	"sync/atomic"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/events"
)

// Name is the policy's name in a review's settings.
const Name = "vote"

// Decided is the outcome of a vote that has a result.
const Decided = "decided"

// Detail is the policy's part of a decision.
type Detail struct {
	Method Method `json:"method"`
	// Label is the winner, and Share its part of the weight cast. Without a winner both are absent.
	Label string  `json:"label,omitempty"`
	Share float64 `json:"share,omitzero"`
	// Confidence is the chance that Label is right. It needs Params.Calibration, and is absent when a person chose.
	Confidence float64 `json:"confidence,omitzero"`
	// Stage is the last stage that was asked, counted from 1. Asked lists every seat asked so far. Both are set only with Params.Stages.
	Stage int      `json:"stage,omitzero"`
	Asked []string `json:"asked,omitempty"`
	// Labels are all that got a vote, or all of Params.Labels under Bayes, heaviest first, and then by name.
	Labels []Label `json:"labels,omitempty"`
	// Score is the result of Mean and Median.
	Score *float64 `json:"score,omitempty"`
	// Warnings say where the params may not do what their author means. The decision's reason ends with them too.
	Warnings []string `json:"warnings,omitempty"`
}

// Label is the support for one label.
type Label struct {
	Label  string  `json:"label"`
	Weight float64 `json:"weight"`
	Share  float64 `json:"share"`
	// Judges are in seat order.
	Judges []string `json:"judges"`
}

// New returns the policy.
func New() aggregate.Policy { return latest{newPolicy(2, open)} }

type latest struct{ policy }

// Earlier implements aggregate.Revised.
func (latest) Earlier() []aggregate.Policy { return []aggregate.Policy{newPolicy(1, openV1)} }

// policy is one version of the policy. It caches the rules for the params that it read
// last, because learned params are large and all the reviews of a pipeline have the same.
type policy struct {
	version int
	open    func(aggregate.Brief) (aggregate.Rules, error)
	last    *atomic.Pointer[opened]
}

type opened struct {
	params string
	rules  aggregate.Rules
}

func newPolicy(version int, open func(aggregate.Brief) (aggregate.Rules, error)) policy {
	return policy{version: version, open: open, last: new(atomic.Pointer[opened])}
}

func (p policy) Describe() aggregate.Description {
	return aggregate.Description{Name: Name, Version: p.version, Summary: "picks a label, or averages scores", Wording: []string{"warnings"}}
}

func (p policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	if last := p.last.Load(); last != nil && last.params == string(brief.Settings.Params) {
		return last.rules, nil
	}
	rules, err := p.open(brief)
	if err == nil {
		p.last.Store(&opened{string(brief.Settings.Params), rules})
	}
	return rules, err
}

func open(brief aggregate.Brief) (aggregate.Rules, error) {
	var params Params
	if err := brief.ReadParams(&params); err != nil {
		return nil, err
	}
	if err := params.normalise(); err != nil {
		return nil, err
	}
	if err := cmp.Or(params.checkScale(), params.checkCalibration(), params.checkStages()); err != nil {
		return nil, err
	}
	switch params.Method {
	case Plurality:
		return newLabelRules(params), nil
	case Bayes:
		return newBayesRules(params), nil
	default:
		return scoreRules{average{params}}, nil
	}
}

func (p Params) newDetail(h aggregate.Hearing) Detail {
	return Detail{Method: p.Method, Stage: h.Stage(), Asked: h.Asked()}
}

const weightless = "No vote has any weight."

func (p Params) weight(judge string) *big.Rat {
	if weight, ok := p.Weights[events.Fold(judge)]; ok {
		return exact.Of(weight)
	}
	return exact.Of(1)
}

// unheardWeight is the most weight that can still be cast. A seat that nobody has taken may go to any judge.
func (p Params) unheardWeight(h aggregate.Hearing) *big.Rat {
	total := new(big.Rat)
	free := 0
	seated := make(map[string]bool, len(h.Seats))
	for _, seat := range h.Seats {
		seated[events.Fold(seat.Judge)] = true
		if seat.Judge == "" {
			free++
		} else if !seat.Heard {
			total.Add(total, p.weight(seat.Judge))
		}
	}
	candidates := slices.Repeat([]float64{1}, free)
	for judge, weight := range p.Weights {
		if !seated[judge] {
			candidates = append(candidates, weight)
		}
	}
	slices.Sort(candidates)
	for _, weight := range candidates[len(candidates)-free:] {
		total.Add(total, exact.Of(weight))
	}
	return total
}
