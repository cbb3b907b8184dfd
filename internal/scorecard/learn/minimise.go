package learn

import (
	"math"
	"slices"
)

// objective returns the loss at x, and adds the loss's gradient to gradient, which starts at zero.
type objective func(x, gradient []float64) float64

// move is a step that was taken, and the change in the gradient over it.
type move struct{ step, change []float64 }

// minimise finds the minimum of a smooth, strictly convex function by L-BFGS, starting from zero.
func minimise(size int, f objective) []float64 {
	const mostSteps, memory, tolerance, leastGain = 100, 8, 1e-5, 1e-4
	x, gradient := make([]float64, size), make([]float64, size)
	loss := f(x, gradient)
	var moves []move
	for range mostSteps {
		step := descent(gradient, moves)
		next, nextGradient := make([]float64, size), make([]float64, size)
		var nextLoss float64
		for ; ; scale(step, 0.5) {
			slope := dot(step, gradient)
			if !(slope < -tolerance*(1+loss)) {
				return x
			}
			copy(next, x)
			addTo(next, step)
			clear(nextGradient)
			nextLoss = f(next, nextGradient)
			if nextLoss <= loss+leastGain*slope {
				break
			}
		}
		change := slices.Clone(nextGradient)
		addScaled(change, -1, gradient)
		moves = append(moves[max(len(moves)+1-memory, 0):], move{step, change})
		x, gradient, loss = next, nextGradient, nextLoss
	}
	return x
}

// descent estimates Newton's step from the latest moves.
func descent(gradient []float64, moves []move) []float64 {
	step := slices.Clone(gradient)
	shares := make([]float64, len(moves))
	scale(step, -1)
	if len(moves) == 0 {
		scale(step, 1/max(math.Sqrt(dot(step, step)), 1))
		return step
	}
	for i, m := range slices.Backward(moves) {
		shares[i] = dot(m.step, step) / dot(m.step, m.change)
		addScaled(step, -shares[i], m.change)
	}
	last := moves[len(moves)-1]
	scale(step, dot(last.step, last.change)/dot(last.change, last.change))
	for i, m := range moves {
		addScaled(step, shares[i]-dot(m.change, step)/dot(m.step, m.change), m.step)
	}
	return step
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func scale(x []float64, factor float64) {
	for i := range x {
		x[i] *= factor
	}
}

func addScaled(sum []float64, factor float64, x []float64) {
	for i := range x {
		sum[i] += factor * x[i]
	}
}
