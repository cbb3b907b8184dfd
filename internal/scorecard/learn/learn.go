package learn

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gavel/gavel/aggregate/vote"
)

// Kind is a type of rule.
type Kind string

// The kinds, from the simplest.
const (
	Weights    Kind = "weights"     // one weight per judge, fitted to the labels
	DawidSkene Kind = "dawid-skene" // a confusion matrix for each judge, fitted to all the votes and any labels
	Table      Kind = "table"       // a row for each pair of a judge and a vote, fitted to the labels
)

// Folds is the number of parts into which cross-validation splits the labelled items.
const Folds = 5

// Rule is what was learned.
type Rule struct {
	Kind   Kind
	Params vote.Params
	// Weights are set if Kind is Weights. They are by judge, in log-odds, and may be negative.
	Weights map[string]float64
	// Omitted is how many rare pairs of a judge and a vote were left out to fit Params in an event. They count as a typical judge's votes.
	Omitted int
	// Confidences are those that the rule states on a sample of its items.
	Confidences []float64
}

// Fit learns a rule. With no known truths, it fits Dawid-Skene. Otherwise it fits weights, unless another kind
// does clearly better on held-out items. A rule learned with truths also gives its decisions a confidence.
func Fit(items []Item) (Rule, error) {
	d := index(voted(items))
	supervised := slices.ContainsFunc(d.items, func(it item) bool { return it.truth != unknown })
	switch {
	case len(d.items) == 0:
		return Rule{}, errors.New("there are no votes on labels to learn from")
	case len(d.labels) < 2:
		return Rule{Kind: Weights, Params: vote.Params{Method: vote.Plurality}}, nil
	case !d.tabular() && !supervised:
		return Rule{}, fmt.Errorf("the votes have %d different labels, and Dawid-Skene takes at most %d; give the right answers with --labels, and weights are learned", len(d.labels), vote.MaxLabels)
	case !d.tabular():
		return fitWithConfidence(d, fitWeights), nil
	case !supervised:
		return dawidSkene(d, d.items).rule(d), nil
	}
	return fitWithConfidence(d, choose(d, d.items)), nil
}

func voted(items []Item) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(it Item) bool { return len(it.Votes) == 0 })
}

// enoughItems is how many items it takes to compare the kinds of rule, or to fit a confidence.
const enoughItems = 10_000

// sample returns up to most items. If it must drop some, it prefers to keep the labelled ones.
func sample(items []item, most int) []item {
	if len(items) <= most {
		return items
	}
	items = slices.Clone(items)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	known := labelled(items)
	return append(known, slices.DeleteFunc(items, func(it item) bool { return it.truth != unknown })...)[:most]
}

type fitter func(*data, []item) *model

// choose picks the kind of rule by cross-validation. A richer kind must beat a simpler one by more than one
// standard error. On a few hundred items, simply taking the best score would mostly pick the luckiest kind.
func choose(d *data, items []item) fitter {
	fitters := []fitter{fitWeights, dawidSkene, fitTable}
	right := make([][]bool, len(fitters))
	heldOut(sample(items, enoughItems), func(held, rest []item) {
		for f, fit := range fitters {
			m := fit(d, rest)
			for _, it := range held {
				right[f] = append(right[f], m.predict(d, it) == it.truth)
			}
		}
	})
	chosen := 0
	for f := 1; f < len(fitters); f++ {
		if advantage(right[f], right[chosen]) > 1 {
			chosen = f
		}
	}
	return fitters[chosen]
}

// advantage is how much more often the candidate is right on the same items, in standard errors.
func advantage(candidate, current []bool) float64 {
	gains, losses := 0.0, 0.0
	for i := range candidate {
		if candidate[i] && !current[i] {
			gains++
		} else if current[i] && !candidate[i] {
			losses++
		}
	}
	return (gains - losses) / math.Sqrt(max(gains+losses, 1))
}

// Split divides the indexes below n that chosen accepts into at most Folds sorted parts. The split is random, but the same each time.
func Split(n int, chosen func(i int) bool) [][]int {
	order := slices.DeleteFunc(rand.New(rand.NewPCG(1, 2)).Perm(n), func(i int) bool { return !chosen(i) })
	parts := make([][]int, min(Folds, len(order)))
	for at, i := range order {
		parts[at%Folds] = append(parts[at%Folds], i)
	}
	for _, part := range parts {
		slices.Sort(part)
	}
	return parts
}

// Without returns the elements that are not at the sorted indexes.
func Without[T any](all []T, indexes []int) []T {
	rest := make([]T, 0, len(all)-len(indexes))
	from := 0
	for _, i := range indexes {
		rest = append(rest, all[from:i]...)
		from = i + 1
	}
	return append(rest, all[from:]...)
}
