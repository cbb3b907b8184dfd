package vote

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/events"
)

// Method is how votes become a result.
type Method string

// The methods. Under Plurality and Bayes judges send a label, and under the others a score.
const (
	Plurality Method = "plurality"
	Bayes     Method = "bayes"
	Mean      Method = "mean"
	Median    Method = "median"
)

// Params are the policy's settings.
type Params struct {
	// Method is Plurality by default.
	Method Method `json:"method,omitempty"`
	// Weights are by judge, and 1 for a judge who is not listed.
	Weights map[string]float64 `json:"weights,omitempty"`
	// MinShare is the least part of the weight cast, from 0 to 1, with which a label wins.
	MinShare float64 `json:"min_share,omitzero"`
	// Pass lists the labels that pass the gate. If it is nil, words of approval do, and so do the labels of a plain classification.
	Pass []string `json:"pass,omitzero"`
	// Threshold is the least mean or median that passes the gate. If it is nil, any does.
	Threshold *float64 `json:"threshold,omitempty"`
	// Scale is the lowest and the highest score. A judge who sends a score outside it counts as failed.
	Scale []float64 `json:"scale,omitzero"`

	// The rest is for Bayes. Each label starts at its Prior, 1 by default, and each vote multiplies it by a
	// factor from the judge's Likelihoods, or failing that from Others. A vote with no row changes nothing.
	Labels      []string               `json:"labels,omitempty"`
	Prior       []float64              `json:"prior,omitempty"`
	Likelihoods map[string]Likelihoods `json:"likelihoods,omitempty"`
	Others      Likelihoods            `json:"others,omitempty"`

	// Calibration gives decisions their confidence. It has one curve, or one for each stage; the last serves any later stage.
	Calibration []Curve `json:"calibration,omitempty"`
	// Stages, Order and SkipOthers are as in aggregate.Staging.
	Stages     []aggregate.Stage `json:"stages,omitempty"`
	Order      []string          `json:"order,omitempty"`
	SkipOthers bool              `json:"skip_others,omitzero"`
}

// maxWeight keeps the sum of a full panel's weights a finite number.
const maxWeight = 1e300

// normalise validates the params, fills in defaults, and folds names and labels.
func (p *Params) normalise() error {
	p.Method = cmp.Or(Method(events.Fold(string(p.Method))), Plurality)
	for i, label := range p.Pass {
		p.Pass[i] = events.Fold(label)
	}
	scored := p.scored()
	switch {
	case !scored && p.Method != Plurality && p.Method != Bayes:
		return events.Invalid.Errorf("params.method is %.40q; use plurality, bayes, mean or median", p.Method)
	case !(p.MinShare >= 0 && p.MinShare <= 1):
		return events.Invalid.Errorf("params.min_share is %v; give a share from 0 to 1, such as 0.6", p.MinShare)
	case slices.Contains(p.Pass, ""):
		return events.Invalid.Errorf("params.pass has an empty label; remove it")
	case p.Threshold != nil && !exact.Finite(*p.Threshold):
		return events.Invalid.Errorf("params.threshold must be a finite number")
	case !scored && p.Threshold != nil:
		return events.Invalid.Errorf("params.threshold is for scores; set params.method to mean or median, or use params.min_share")
	case scored && (p.Pass != nil || p.MinShare != 0):
		return events.Invalid.Errorf("params.pass and params.min_share are for labels; with the %s, use params.threshold", p.Method)
	}
	if err := p.foldTables(); err != nil {
		return err
	}
	var err error
	p.Weights, err = policykit.FoldNumbers("params.weights", p.Weights, maxWeight, fmt.Sprint("give a weight from 0 to ", maxWeight))
	return err
}

func (p *Params) checkScale() error {
	switch {
	case p.Scale == nil:
		return nil
	case !p.scored():
		return events.Invalid.Errorf("params.scale is for scores; set params.method to mean or median, or remove it")
	case len(p.Scale) != 2 || !exact.Finite(p.Scale[0]) || !exact.Finite(p.Scale[1]) || p.Scale[0] >= p.Scale[1]:
		return events.Invalid.Errorf("params.scale must be the lowest score and then the highest, such as [0, 10]")
	case p.Threshold != nil && !p.onScale(*p.Threshold):
		return events.Invalid.Errorf("params.threshold is %v, which is off the scale; give one from %v to %v", *p.Threshold, p.Scale[0], p.Scale[1])
	}
	return nil
}

// bounds returns the lowest and the highest score that counts.
func (p Params) bounds() (low, high float64) {
	if p.Scale == nil {
		return -math.MaxFloat64, math.MaxFloat64
	}
	return p.Scale[0], p.Scale[1]
}

func (p Params) onScale(score float64) bool {
	low, high := p.bounds()
	return score >= low && score <= high
}
