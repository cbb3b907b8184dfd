package codereview

import (
	"cmp"
	"math"
)

// smallPanel is the largest panel in which every finding is reported.
const smallPanel = 2

// These were chosen on public data. docs/merging.md has the figures, and TestSignal reproduces them.
const (
	// weightPerReviewer is the weight that a finding needs for each judge who listed anything.
	weightPerReviewer = 0.18
	// leastWeight is the least that a finding weighs. With it, half of those judges are enough, however many findings they list.
	leastWeight = 2 * weightPerReviewer
	// typicalPrecision is assumed of a judge whose own has not been measured.
	typicalPrecision = 0.4
	// oddsScale fits the confidence to the share of findings that are real.
	oddsScale = 3
)

// trustedPrecision is the precision at which a judge's finding needs no second judge. Scanners are assumed to have it.
const trustedPrecision = 0.8

// support is who raised one merged finding.
type support struct {
	// panel is the number of judges, other than scanners, who reviewed the change.
	panel int
	// reviewers is how many of them listed any finding.
	reviewers int
	// meanPrecision is the mean of the panel's judges, or zero if none is measured. Each judge is weighed relative to
	// it, because people mostly check reported findings, which makes every judge's measured precision too high.
	meanPrecision float64
	// supporters has one entry for each judge who raised the finding, however often it did.
	supporters []supporter
}

type supporter struct {
	scanner bool
	// listed is the number of findings that the judge has in this review.
	listed int
	// precision is the judge's entry in Params.Precision, if measured is set.
	precision float64
	measured  bool
}

// needed is the fewest judges who must raise a finding in a panel of this size: a quarter, and at least two.
func needed(panel int) int {
	if panel <= smallPanel {
		return 1
	}
	return max(2, (panel+3)/4)
}

// enough reports whether enough independent judges raised the finding.
func (s support) enough() bool { return s.enoughAt(weightPerReviewer) }

func (s support) enoughAt(perReviewer float64) bool {
	const roundingError = 1e-9
	if s.panel <= smallPanel || s.trusted() > 0 {
		return true
	}
	return len(s.supporters) >= needed(s.panel) && s.weight()+roundingError >= float64(s.reviewers)*perReviewer
}

// confidence estimates the chance that the finding is real, from 0.01 to 0.99.
func (s support) confidence() float64 {
	weight := s.weight()
	odds := oddsScale * weight * weight / float64(max(s.panel, smallPanel))
	chance := max(odds/(1+odds), s.trusted())
	return min(max(math.Round(chance*100), 1), 99) / 100
}

// weight adds up the supporters' weights. A judge who lists many findings is less selective, and is also
// more likely to agree with another by chance, so each of its findings counts for less.
func (s support) weight() float64 {
	sum := 0.0
	for _, v := range s.supporters {
		weight := max(1/math.Sqrt(float64(max(v.listed, 1))), leastWeight)
		// The conversion forbids a fused multiply-add, so that every processor gets the same result.
		sum += float64(weight * (v.chance() / cmp.Or(s.meanPrecision, typicalPrecision)))
	}
	return sum
}

// trusted returns the best precision of the supporters that need no second one, or zero.
func (s support) trusted() float64 {
	best := 0.0
	for _, v := range s.supporters {
		if v.chance() >= trustedPrecision {
			best = max(best, v.chance())
		}
	}
	return best
}

// chance is the share of the judge's findings that are taken to be real.
func (v supporter) chance() float64 {
	switch {
	case v.measured:
		return v.precision
	case v.scanner:
		return trustedPrecision
	default:
		return typicalPrecision
	}
}
