package vote

import (
	"math"
	"math/big"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/events"
)

// Curve turns a winner's lead into the chance that it is right. The lead is its weight minus the runner-up's. Under
// Bayes it is the logarithm of its odds against all the other labels, up to MaxLead.
type Curve struct {
	Intercept float64 `json:"intercept"`
	Slope     float64 `json:"slope"`
}

// MaxLead bounds the lead under Bayes, where many judges who repeat one another give absurd odds.
const MaxLead = 40

// At returns the confidence for a lead, from 0.001 to 0.999, because no labelled sample can prove certainty. It has
// three decimals, so that machines whose logarithms differ in the last bit replay the same.
func (c Curve) At(lead float64) float64 {
	chance := 1 / (1 + math.Exp(-c.Intercept-float64(c.Slope*lead)))
	return min(max(math.Round(chance*1000), 1), 999) / 1000
}

// confidence returns the chance that the winning label is right, or 0 if the params have no calibration.
func (p Params) confidence(h aggregate.Hearing, votes voteCount) float64 {
	if len(p.Calibration) == 0 {
		return 0
	}
	curve := p.Calibration[min(max(h.Stage(), 1), len(p.Calibration))-1]
	if p.Method != Bayes {
		return curve.At(exact.Float(new(big.Rat).Sub(votes.weightAt(0), votes.weightAt(1))))
	}
	odds := exact.Ratio(votes.weightAt(0), new(big.Rat).Sub(votes.total, votes.weightAt(0)))
	return curve.At(min(math.Log(odds), MaxLead))
}

func (p Params) checkCalibration() error {
	const largest = 1e6
	if len(p.Calibration) > 0 && p.scored() {
		return events.Invalid.Errorf("params.calibration is for labels; remove it")
	}
	if len(p.Calibration) > max(len(p.Stages), 1) {
		return events.Invalid.Errorf("params.calibration has %d curves; give one, or one for each stage", len(p.Calibration))
	}
	for i, curve := range p.Calibration {
		if !(math.Abs(curve.Intercept) <= largest && curve.Slope >= 0 && curve.Slope <= largest) {
			return events.Invalid.Errorf("params.calibration[%d] needs a finite intercept and a slope of 0 or more; `gavel calibrate` prints them", i)
		}
	}
	return nil
}
