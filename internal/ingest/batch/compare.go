package batch

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/stats"
)

// Comparison is what changed since an earlier batch, item by item.
type Comparison struct {
	Batch    string  `json:"batch"`
	PassRate float64 `json:"pass_rate"`
	// Better lists the items that pass now and did not before, and Worse the reverse. Both are sorted by item.
	Better []Change `json:"better"`
	Worse  []Change `json:"worse"`
	// Same counts the other items that are in both batches. Added counts the items only in this batch, and Removed those only in the earlier one.
	Same    int `json:"same"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// Paired is the test on the items that have a decision in both batches.
	Paired Paired `json:"paired"`

	// size is the number of reviews that the earlier batch had or expected.
	size int
	// addedPasses is how many of the Added items passed. removedPasses is how many of the Removed items had passed.
	addedPasses, removedPasses int
	// erased is how many of the later batch's reviews were erased. erasedPasses is how many of the earlier batch's erased reviews had passed.
	erased, erasedPasses int
	// gaps counts the items that are decided now, but were missing or lacked votes in the earlier batch. gapPasses is how many of them pass.
	gaps, gapPasses int
	// passes is how many of the earlier batch's reviews passed. decided is how many of them either passed or failed.
	passes, decided int
}

// Change is one item's gate in the earlier batch and in this one.
type Change struct {
	Item   string      `json:"item"`
	Review string      `json:"review"`
	Was    events.Gate `json:"was"`
	Now    events.Gate `json:"now"`
}

// Paired is McNemar's exact test, one-sided, on some items.
type Paired struct {
	Items  int `json:"items"`
	Worse  int `json:"worse"`
	Better int `json:"better"`
	// Change is the change in their pass rate, from -1 to 1.
	Change float64 `json:"change"`
	// P is the chance of a fall at least this large, if an item is as likely to get better as worse.
	P float64 `json:"p_value"`
}

func pairedTest(items, worse, better int) Paired {
	return Paired{Items: items, Worse: worse, Better: better, Change: ratio(better-worse, items), P: stats.AtMost(better, worse+better, 0.5)}
}

func (p Paired) String() string {
	chance := fmt.Sprintf("p = %.3f", p.P)
	if p.P < 0.001 {
		chance = "p < 0.001"
	}
	return fmt.Sprintf("%+.2f points, %s", 100*p.Change, chance)
}

// Decisions reads the decisions of a batch that has ended, as *client.Client does.
type Decisions interface {
	BatchDecisions(ctx context.Context, batch *events.Batch) iter.Seq2[*events.Decision, error]
}

// Compare reads the decisions of two batches that have ended.
func Compare(ctx context.Context, c Decisions, earlier, later *events.Batch) (*Comparison, error) {
	gates := make(map[string]events.Gate, earlier.Decided)
	lackedVotes := map[string]bool{}
	for d, err := range c.BatchDecisions(ctx, earlier) {
		if err != nil {
			return nil, err
		}
		item := Item(earlier.Batch, d.Review)
		gates[item] = d.Gate
		if d.Gate == events.GateNone && d.Degraded {
			lackedVotes[item] = true
		}
	}
	var changes []Change
	for d, err := range c.BatchDecisions(ctx, later) {
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{Item: Item(later.Batch, d.Review), Review: d.Review, Now: d.Gate})
	}
	erasedPasses := earlier.Gates[events.GatePass]
	for _, gate := range gates {
		erasedPasses -= oneIf(gate == events.GatePass)
	}
	comparison := compare(earlier, gates, lackedVotes, changes)
	comparison.erased = later.Decided - len(changes)
	comparison.erasedPasses = erasedPasses
	return comparison, nil
}

// compare pairs each of the later batch's items with its gate in the earlier one. It removes the paired items from gates.
func compare(earlier *events.Batch, gates map[string]events.Gate, lackedVotes map[string]bool, later []Change) *Comparison {
	c := &Comparison{Batch: earlier.Batch, size: size(earlier), passes: earlier.Gates[events.GatePass]}
	c.PassRate = share(earlier, c.passes)
	c.decided = c.passes + earlier.Gates[events.GateFail]
	slices.SortFunc(later, func(a, b Change) int { return cmp.Compare(a.Item, b.Item) })
	for _, change := range later {
		change.Was = gates[change.Item]
		delete(gates, change.Item)
		c.add(change)
		neverCame := change.Was == "" && earlier.Reviews < earlier.Expected
		if change.Now != events.GateNone && (neverCame || lackedVotes[change.Item]) {
			c.gaps++
			c.gapPasses += oneIf(change.Now == events.GatePass)
		}
	}
	c.Paired = pairedTest(c.Paired.Items, c.Paired.Worse, c.Paired.Better)
	c.Removed = len(gates)
	for _, gate := range gates {
		c.removedPasses += oneIf(gate == events.GatePass)
	}
	return c
}

func (c *Comparison) add(change Change) {
	passed := change.Was == events.GatePass
	passes := change.Now == events.GatePass
	if change.Was == "" {
		c.Added++
		c.addedPasses += oneIf(passes)
		return
	}
	decided := oneIf(change.Was != events.GateNone && change.Now != events.GateNone)
	c.Paired.Items += decided
	switch {
	case passed == passes:
		c.Same++
	case passes:
		c.Better = append(c.Better, change)
		c.Paired.Better += decided
	default:
		c.Worse = append(c.Worse, change)
		c.Paired.Worse += decided
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
