// Package stats has the interval and the test that gavel's figures share.
//
// The core must not use it: its results can differ in the last digit between processors.
package stats

import "math"

// Wilson returns the 95% Wilson score interval of a share of n tries. With no tries it is 0 to 1.
func Wilson(share float64, n int) (low, high float64) {
	// z is the normal quantile for a two-sided 95% interval.
	const z = 1.959964
	if n == 0 {
		return 0, 1
	}
	spread := z * z / float64(n)
	centre := (share + spread/2) / (1 + spread)
	half := math.Sqrt(spread*(share*(1-share)+spread/4)) / (1 + spread)
	return max(0, min(centre-half, share)), min(1, max(centre+half, share))
}

// AtMost returns the probability of at most k successes in n trials that each succeed with probability p.
func AtMost(k, n int, p float64) float64 {
	switch {
	case k >= n || p <= 0:
		return 1
	case p >= 1:
		return 0
	}
	sum := 0.0
	for i := range k + 1 {
		ways := logFactorial(n) - logFactorial(i) - logFactorial(n-i)
		sum += math.Exp(ways + float64(i)*math.Log(p) + float64(n-i)*math.Log1p(-p))
	}
	return min(sum, 1)
}

func logFactorial(n int) float64 {
	value, _ := math.Lgamma(float64(n + 1))
	return value
}
