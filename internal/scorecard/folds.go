package scorecard

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/scorecard/learn"
)

// mostStagedTrials limits how many items are used to measure stages, because each one runs a whole review.
const mostStagedTrials = 2000

// thin returns at most this many of the indexes, evenly spaced.
func thin(indexes []int, most int) []int {
	kept := make([]int, min(len(indexes), most))
	for i := range kept {
		kept[i] = indexes[i*len(indexes)/len(kept)]
	}
	return kept
}

// crossValidate learns the rule from every item, and measures the same procedure on items that it has not seen.
func (c *Calibration) crossValidate(ctx context.Context, reviews []Review, items []learn.Item) error {
	var folds []fold
	if c.Card.Labelled >= leastLabels {
		for _, held := range learn.Split(len(items), func(i int) bool { return reviews[i].Truth != "" }) {
			if c.Stages {
				held = thin(held, mostStagedTrials/learn.Folds)
			}
			folds = append(folds, fold{held: held})
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() (err error) {
		c.Rule, err = c.fit(items)
		return err
	})
	for i := range folds {
		group.Go(func() error { return folds[i].test(ctx, c, reviews, items) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	d, err := newDecider(c.Params)
	if err != nil {
		return err
	}
	if len(folds) == 0 {
		c.Changed = lists.Count(reviews, func(r Review) bool { return d.try(&r).label != r.majority() })
		return nil
	}
	c.sum(folds)
	return nil
}

func (c *Calibration) sum(folds []fold) {
	var all fold
	for _, f := range folds {
		all.learned = append(all.learned, f.learned...)
		all.unstaged = append(all.unstaged, f.unstaged...)
		all.majority = all.majority.plus(f.majority)
		all.best = all.best.plus(f.best)
	}
	learned := effortOf(all.learned, c.Costs)
	c.Learned = learned.Right
	c.Majority = all.majority.rate()
	c.Best = all.best.rate()
	c.Bands = bandsOf(all.learned)
	if c.Stages {
		c.Staged = &learned
		c.Unstaged = new(effortOf(all.unstaged, c.Costs))
	}
}

// fold is a set of held-out labelled reviews, and the results on them of the rules learned from all the others.
type fold struct {
	held              []int
	learned, unstaged []trial
	majority, best    counter
}

func (f *fold) test(ctx context.Context, c *Calibration, reviews []Review, items []learn.Item) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	rest := learn.Without(items, f.held)
	f.learned = f.trials(c.fit, rest, reviews)
	if c.Stages {
		f.unstaged = f.trials(learn.Fit, rest, reviews)
	}
	leader := leadingJudge(learn.Without(reviews, f.held))
	for _, i := range f.held {
		r := reviews[i]
		f.majority.addChance(r.majorityCredit())
		for _, b := range r.Ballots {
			if b.Answer != "" && events.Fold(b.Judge) == leader {
				f.best.add(b.Answer == r.Truth)
			}
		}
	}
	return nil
}

// trials learns a rule from rest, and tries it on the held-out reviews. If rest is too small to learn from, the trials have no answer.
func (f *fold) trials(fit func([]learn.Item) (learn.Rule, error), rest []learn.Item, reviews []Review) []trial {
	var d *decider
	if rule, err := fit(rest); err == nil {
		d, _ = newDecider(rule.Params)
	}
	return lists.Map(f.held, func(i int) trial { return d.try(&reviews[i]) })
}
