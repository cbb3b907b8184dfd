package scorecard

// nominalAlpha accumulates Krippendorff's alpha for votes that are labels.
type nominalAlpha struct {
	// disagreement is the sum of the coincidence matrix off its diagonal, and totals are its margins.
	disagreement float64
	totals       tally
}

// add takes one unit's votes. A unit with fewer than two says nothing of agreement.
func (a *nominalAlpha) add(unit tally) {
	m, same := 0, 0
	for _, n := range unit {
		m += n
		same += n * n
	}
	if m < 2 {
		return
	}
	a.disagreement += float64(m*m-same) / float64(m-1)
	if a.totals == nil {
		a.totals = tally{}
	}
	for word, n := range unit {
		a.totals[word] += n
	}
}

// value returns alpha. It is nil if all the votes are the same, because alpha is then undefined.
func (a *nominalAlpha) value() *float64 {
	n, same := 0, 0
	for _, total := range a.totals {
		n += total
		same += total * total
	}
	if n*n == same {
		return nil
	}
	return new(1 - float64(n-1)*a.disagreement/float64(n*n-same))
}

// intervalAlpha accumulates Krippendorff's alpha for votes that are scores.
type intervalAlpha struct {
	within float64
	all    spread
}

func (a *intervalAlpha) add(scores []float64) {
	if len(scores) < 2 {
		return
	}
	var unit spread
	for _, score := range scores {
		unit.add(score)
		a.all.add(score)
	}
	a.within += unit.n * unit.squares / (unit.n - 1)
}

func (a *intervalAlpha) value() *float64 {
	// The ratio is NaN, and fails this test, if all the scores are equal or are so large that their squares overflow.
	if ratio := (a.all.n - 1) * a.within / (a.all.n * a.all.squares); ratio >= 0 && ratio <= 2 {
		return new(1 - ratio)
	}
	return nil
}

// spread is Welford's running sum of squared distances from the mean.
type spread struct{ n, mean, squares float64 }

func (s *spread) add(x float64) {
	s.n++
	step := x - s.mean
	s.mean += step / s.n
	s.squares += step * (x - s.mean)
}
