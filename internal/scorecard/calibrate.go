package scorecard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard/learn"
)

// leastLabels is the fewest labels from which a rule is learned, or its accuracy estimated.
const leastLabels = learn.Folds

var errNoConfidence = fmt.Errorf("stages stop at a confidence, which is learned from %d labelled items or more, with different votes; give the right answers with --labels or `gavel label`, and leave out --unsupervised", leastLabels)

// Goals say what to learn.
type Goals struct {
	// Blind learns without the labels, and uses them only to measure the rule.
	Blind bool
	// Stages learns whom to ask first, and when to stop.
	Stages bool
	// MaxError, if above 0, is the highest error rate allowed. A person is asked wherever the judges cannot be shown to stay under it.
	MaxError float64
	// Costs gives the cost of one call in dollars, by judge. It overrides the costs that verdicts reported.
	Costs map[string]float64
}

// Calibration is a learned rule, and how well it does.
type Calibration struct {
	learn.Rule
	Goals
	// Card is the scorecard of the reviews that the rule was learned from.
	Card Scorecard
	// Supervised says that it was learned with labels.
	Supervised bool
	// Learned, Majority and Best are cross-validated accuracies. They are nil with too few labels, or with a MaxError. Best
	// is for the judge who was most accurate on the training folds, and covers only the items on which that judge voted.
	Learned, Majority, Best *Rate
	// Bands compare stated confidence with observed accuracy. Staged and Unstaged show what stages save. All are from held-out items.
	Bands            []Band
	Staged, Unstaged *Effort
	// Escalation is set with a MaxError.
	Escalation *Escalation
	// Changed counts the items on which the rule differs from the majority. It is set only if there are too few labels to measure accuracy.
	Changed int
	// Crowded counts the items with more judges than a review can seat.
	Crowded int
	// CutShort counts the staged reviews that did not ask every judge.
	CutShort int
}

// Calibrate learns params for the vote policy from a history's votes on labels, and panels' approvals and rejections.
func Calibrate(ctx context.Context, h History, goals Goals) (c Calibration, err error) {
	h.Reviews = lists.Filter(h.Reviews, func(r Review) bool { return r.Learnable })
	if !slices.ContainsFunc(h.Reviews, func(r Review) bool { return len(r.tally()) > 0 }) {
		return c, errors.New("there are no votes on labels to learn from; calibrate reads a table's vote column, and reviews under the vote and panel policies")
	}
	c = Calibration{Card: Score(h), Goals: goals}
	c.Supervised = !goals.Blind && c.Card.Labelled >= leastLabels
	c.Crowded = lists.Count(h.Reviews, func(r Review) bool { return len(r.Ballots) > events.MaxSeats })
	c.CutShort = lists.Count(h.Reviews, func(r Review) bool { return r.CutShort })
	if c.Costs, err = costsOf(h.Reviews, goals.Costs); err != nil {
		return c, err
	}
	items := lists.Map(h.Reviews, func(r Review) learn.Item { return r.item(c.Supervised) })
	switch {
	case !c.Supervised && (goals.Stages || goals.MaxError > 0):
		err = errNoConfidence
	case goals.MaxError > 0:
		err = c.escalate(ctx, h.Reviews, items)
	default:
		err = c.crossValidate(ctx, h.Reviews, items)
	}
	c.Params.Pass = h.Pass
	return c, err
}

// costsOf returns each judge's stated cost, or else the mean cost of its verdicts, by folded name.
func costsOf(reviews []Review, stated map[string]float64) (map[string]float64, error) {
	costs := map[string]float64{}
	priced := map[string]float64{}
	seated := map[string]bool{}
	for _, r := range reviews {
		for _, b := range r.Ballots {
			judge := events.Fold(b.Judge)
			seated[judge] = true
			if cost, known := b.Usage.Cost(); known {
				priced[judge]++
				costs[judge] += (cost - costs[judge]) / priced[judge]
			}
		}
	}
	for _, judge := range lists.SortedKeys(stated) {
		if !seated[events.Fold(judge)] {
			return nil, fmt.Errorf("--cost names %.80q, who has no vote here; `gavel judges` lists the judges", judge)
		}
		costs[events.Fold(judge)] = stated[judge]
	}
	return costs, nil
}

func (c *Calibration) fit(items []learn.Item) (learn.Rule, error) {
	if c.Stages {
		return learn.FitStages(items, c.Costs)
	}
	return learn.Fit(items)
}

func (r *Review) item(withTruth bool) (item learn.Item) {
	for _, b := range r.Ballots {
		if b.Answer != "" {
			item.Votes = append(item.Votes, learn.Vote{Judge: b.Judge, Label: b.Answer})
		} else {
			item.Silent = append(item.Silent, b.Judge)
		}
	}
	if withTruth {
		item.Truth = cmp.Or(r.Truth, r.DisputedTruth)
	}
	return item
}
