// Package exact does arithmetic on the decimals that people wrote, so that
// 0.1 + 0.2 ties with 0.3 and the order of a sum cannot change an outcome.
package exact

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// Finite reports whether Of accepts x.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Of returns the shortest decimal that reads back as x, which must be finite.
func Of(x float64) *big.Rat {
	if x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return new(big.Rat).SetInt64(int64(x))
	}
	r, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	return r
}

// Float returns the float64 nearest to r.
func Float(r *big.Rat) float64 {
	x, _ := r.Float64()
	return x
}

// Sum returns a + b as a new number.
func Sum(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }

// Ratio returns the float64 nearest to part / whole. whole must not be zero.
func Ratio(part, whole *big.Rat) float64 { return Float(new(big.Rat).Quo(part, whole)) }

// Sample is a value with a weight above zero.
type Sample struct {
	Value  float64
	Weight *big.Rat
}

// Mean returns the weighted mean of one sample or more.
func Mean(samples []Sample) *big.Rat {
	sum := new(big.Rat)
	for _, s := range samples {
		value := Of(s.Value)
		sum.Add(sum, value.Mul(value, s.Weight))
	}
	return sum.Quo(sum, weight(samples))
}

// Median returns the weighted median of one sample or more, which it sorts. If the weight splits exactly in half
// between two neighbouring values, it returns their midpoint.
func Median(samples []Sample) *big.Rat {
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Value, b.Value) })
	half := big.NewRat(1, 2)
	rest := weight(samples)
	rest.Mul(rest, half)
	i := 0
	for rest.Sub(rest, samples[i].Weight).Sign() > 0 {
		i++
	}
	median := Of(samples[i].Value)
	if rest.Sign() == 0 {
		median.Add(median, Of(samples[i+1].Value)).Mul(median, half)
	}
	return median
}

func weight(samples []Sample) *big.Rat {
	total := new(big.Rat)
	for _, s := range samples {
		total.Add(total, s.Weight)
	}
	return total
}
