package vote

import (
	"slices"

	"github.com/gavel/gavel/aggregate"
)

// This file is version 1 of the policy, under which stored reviews replay. It must not change.
// It counts every label as it is spelt, passes all but six of them, and has no scale.

// paramsV1 are the params of version 1, which refuses any other.
type paramsV1 struct {
	Method      Method                 `json:"method"`
	Weights     map[string]float64     `json:"weights"`
	MinShare    float64                `json:"min_share"`
	Pass        []string               `json:"pass"`
	Threshold   *float64               `json:"threshold"`
	Labels      []string               `json:"labels"`
	Prior       []float64              `json:"prior"`
	Likelihoods map[string]Likelihoods `json:"likelihoods"`
	Others      Likelihoods            `json:"others"`
}

func openV1(brief aggregate.Brief) (aggregate.Rules, error) {
	var old paramsV1
	if err := brief.ReadParams(&old); err != nil {
		return nil, err
	}
	params := Params{
		Method: old.Method, Weights: old.Weights, MinShare: old.MinShare, Pass: old.Pass, Threshold: old.Threshold,
		Labels: old.Labels, Prior: old.Prior, Likelihoods: old.Likelihoods, Others: old.Others,
	}
	if err := params.normalise(); err != nil {
		return nil, err
	}
	switch params.Method {
	case Plurality:
		return plurality{params, params.objectionV1}, nil
	case Bayes:
		return bayes{plurality{params, params.objectionV1}}, nil
	default:
		return average{params}, nil
	}
}

func (p Params) objectionV1(votes voteCount) string {
	winner := votes.byLabel[0].label
	passes := slices.Contains(p.Pass, winner)
	if p.Pass == nil {
		passes = !slices.Contains([]string{"reject", "rejected", "no", "fail", "block", "false"}, winner)
	}
	if passes {
		return ""
	}
	return notPassing
}
