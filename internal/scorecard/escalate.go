package scorecard

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/stats"
	"github.com/gavel/gavel/internal/scorecard/learn"
)

const (
	// risk is the chance that a promised error rate does not hold.
	risk = 0.1
	// testFolds is how many of the learn.Folds parts of the labels are held out to test thresholds. The rule is learned from the rest.
	testFolds     = 3
	personTimeout = events.Duration(24 * time.Hour)
)

// candidates are the thresholds that may be tested, in the order of testing.
var candidates = []float64{0.99, 0.98, 0.97, 0.96, 0.95, 0.94, 0.92, 0.9, 0.88, 0.85, 0.8, 0.75, 0.7, 0.6, 0.5, 0}

// Escalation is the confidence below which a person is asked, and the test behind it.
type Escalation struct {
	MaxError float64
	// Promised is set if a threshold passed the test. Otherwise the params always ask a person, and the other fields describe the failed test.
	Promised  bool
	Threshold float64
	// Tested counts the held-out items. The judges settled Decided of them, and Wrong of those were wrong. Upper is the exact bound on that rate.
	Tested, Decided, Wrong int
	Upper                  float64
}

// escalate is the fixed-sequence test of "Trust or Escalate" (arXiv 2407.18370). It lowers the threshold until the exact
// binomial bound first exceeds the limit, and so needs no correction for trying several. The bound holds only if the rule
// and the sequence were fixed before the test, so neither is learned from the test's labels.
func (c *Calibration) escalate(ctx context.Context, reviews []Review, items []learn.Item) error {
	folds := learn.Split(len(items), func(i int) bool { return reviews[i].Truth != "" })
	held := thin(slices.Sorted(slices.Values(slices.Concat(folds[:testFolds]...))), mostTested(c.MaxError))
	rule, err := c.fit(learn.Without(items, held))
	if err != nil {
		return err
	}
	if rule.Params.Calibration == nil {
		return errNoConfidence
	}
	c.Rule = rule
	if !c.Stages {
		rule.Params.Stages = []aggregate.Stage{allJudges(items, c.Card)}
	}
	c.Params = withPerson(rule.Params, 1)
	for _, threshold := range candidates[firstCandidate(rule.Confidences, len(held)):] {
		params := withPerson(rule.Params, threshold)
		d, err := newDecider(params)
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		trials := lists.Map(held, func(i int) trial { return d.try(&reviews[i]) })
		test := escalationOf(trials, threshold, c.MaxError)
		if !test.Promised {
			// A failed test is reported only if no threshold has passed.
			c.Escalation = cmp.Or(c.Escalation, &test)
			break
		}
		c.Escalation = &test
		c.Params = params
		c.Staged = new(effortOf(trials, c.Costs))
		c.Bands = bandsOf(trials)
	}
	return nil
}

// mostTested returns the most items that are worth testing on. A smaller error rate needs more items to prove.
func mostTested(maxError float64) int {
	const mistakes = 100
	return max(mostStagedTrials, int(mistakes/maxError))
}

func escalationOf(trials []trial, threshold, maxError float64) Escalation {
	e := Escalation{MaxError: maxError, Threshold: threshold, Tested: len(trials)}
	e.Decided = lists.Count(trials, func(t trial) bool { return !t.person })
	e.Wrong = e.Decided - lists.Count(trials, func(t trial) bool { return t.right })
	e.Upper = upperBound(e.Wrong, e.Decided)
	e.Promised = e.Upper <= maxError
	return e
}

// allJudges is one stage that asks everyone.
func allJudges(items []learn.Item, card Scorecard) aggregate.Stage {
	if !learn.Regular(items) || len(card.Judges) > events.MaxSeats {
		return aggregate.Stage{Size: events.MaxSeats}
	}
	return aggregate.Stage{Judges: slices.Sorted(slices.Values(lists.Map(card.Judges, func(j Judge) string { return j.Judge })))}
}

// withPerson raises each stage's confidence to at least the threshold, and adds a last stage that asks a person.
func withPerson(params vote.Params, threshold float64) vote.Params {
	params.Stages = lists.Map(params.Stages, func(stage aggregate.Stage) aggregate.Stage {
		if stage.Confidence == nil || *stage.Confidence < threshold {
			stage.Confidence = &threshold
		}
		return stage
	})
	params.Stages = append(params.Stages, aggregate.Stage{Person: true, Timeout: personTimeout})
	return params
}

// firstCandidate returns the index of the threshold at which the test is likeliest to pass, if the rule's own confidences are true.
// A higher threshold keeps too few items to prove anything, and its failure would end the sequence.
func firstCandidate(confidences []float64, tested int) (first int) {
	lowest := math.Inf(1)
	for i, threshold := range candidates {
		var decided, wrong float64
		for _, confidence := range confidences {
			if confidence >= threshold {
				decided++
				wrong += 1 - confidence
			}
		}
		scale := float64(tested) / float64(max(len(confidences), 1))
		if bound := upperBound(int(math.Round(wrong*scale)), int(math.Round(decided*scale))); bound < lowest {
			lowest = bound
			first = i
		}
	}
	return first
}

// upperBound is Clopper and Pearson's one-sided bound. It is the error rate at which the chance of so few mistakes equals risk.
func upperBound(wrong, of int) float64 {
	if wrong >= of {
		return 1
	}
	low, high := 0.0, 1.0
	for range 40 {
		middle := (low + high) / 2
		if stats.AtMost(wrong, of, middle) > risk {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// fewestLabels is how many labels it takes to promise an error rate, if the judges settle every item and make no mistake.
func fewestLabels(maxError float64) int {
	return int(math.Ceil(math.Ceil(math.Log(risk)/math.Log1p(-maxError)) * learn.Folds / testFolds))
}
