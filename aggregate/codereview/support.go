package codereview

import "math"

// smallPanel is the largest panel in which every finding is reported.
const smallPanel = 2

// The precisions of judges whose own have not been measured.
const (
	defaultPrecision = 0.3
	scannerPrecision = 0.8
)

// support is who raised one merged finding.
type support struct {
	// panel is the number of judges, other than scanners, who reviewed the change.
	panel int
	// voices has one entry for each judge who raised the finding, however often it did.
	voices []voice
}

type voice struct {
	scanner bool
	// precision is the judge's entry in Params.Precision, if measured is set.
	precision float64
	measured  bool
}

// needed is how many judges of unknown precision must raise a finding in a panel of this size.
func needed(panel int) int {
	if panel <= smallPanel {
		return 1
	}
	return max(2, (panel+2)/3)
}

// enough reports whether the finding is at least as likely to be real as one that the needed number of judges raised.
func (s support) enough() bool {
	bar := support{panel: s.panel, voices: make([]voice, needed(s.panel))}
	return s.doubt() <= bar.doubt()
}

// confidence is an estimate, from 0 to 1, that the finding is real.
func (s support) confidence() float64 { return min(math.Round((1-s.doubt())*100), 99) / 100 }

// doubt is the chance that every judge who raised the finding is wrong, if they err independently.
func (s support) doubt() float64 {
	doubt := 1.0
	for _, v := range s.voices {
		// The conversion forbids a fused multiply-add, so that every processor gets the same result.
		doubt = float64(doubt * (1 - v.chance()))
	}
	return doubt
}

func (v voice) chance() float64 {
	switch {
	case v.measured:
		return v.precision
	case v.scanner:
		return scannerPrecision
	default:
		return defaultPrecision
	}
}
