package batch

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
)

// Result is a batch's summary, and whether enough of its reviews passed.
type Result struct {
	events.Batch
	// PassRate is the share that passed, of the reviews that joined or were expected to.
	PassRate float64 `json:"pass_rate"`
	MinPass  float64 `json:"min_pass"`
	// Gate is none if the reviews without a decision could have made the difference.
	Gate     events.Gate `json:"gate"`
	Baseline *Comparison `json:"baseline,omitempty"`
}

// Comparison is what changed since an earlier batch, item by item.
type Comparison struct {
	Batch    string  `json:"batch"`
	PassRate float64 `json:"pass_rate"`
	// Better lists the items that pass now and did not before, and Worse the reverse. Both are sorted by item.
	Better []Change `json:"better"`
	Worse  []Change `json:"worse"`
	// Same counts the other items in both batches, Added those only in this one, and Removed those only in the earlier.
	Same    int `json:"same"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Change is one item's gate in the earlier batch and in this one.
type Change struct {
	Item   string      `json:"item"`
	Review string      `json:"review"`
	Was    events.Gate `json:"was"`
	Now    events.Gate `json:"now"`
}

// Judge gives a batch its gate. minPass is the share of its reviews that must pass.
func Judge(b *events.Batch, minPass float64) *Result {
	r := &Result{Batch: *b, PassRate: share(b, b.Gates[events.GatePass]), MinPass: minPass, Gate: events.GateNone}
	switch total := size(b); {
	case total == 0:
	case r.PassRate >= minPass:
		r.Gate = events.GatePass
	case share(b, total-b.Gates[events.GateFail]) < minPass:
		r.Gate = events.GateFail
	}
	return r
}

func size(b *events.Batch) int { return max(b.Expected, b.Reviews) }

func share(b *events.Batch, count int) float64 { return float64(count) / float64(max(size(b), 1)) }

// Compare reads the decisions of two batches that have ended.
func Compare(ctx context.Context, c *client.Client, earlier, later *events.Batch) (*Comparison, error) {
	gates := make(map[string]events.Gate, earlier.Decided)
	for d, err := range c.BatchDecisions(ctx, earlier) {
		if err != nil {
			return nil, err
		}
		gates[Item(earlier.Batch, d.Review)] = d.Gate
	}
	comparison := &Comparison{Batch: earlier.Batch, PassRate: share(earlier, earlier.Gates[events.GatePass]), Removed: len(gates)}
	for d, err := range c.BatchDecisions(ctx, later) {
		if err != nil {
			return nil, err
		}
		item := Item(later.Batch, d.Review)
		comparison.add(Change{Item: item, Review: d.Review, Was: gates[item], Now: d.Gate})
	}
	for _, changes := range [][]Change{comparison.Better, comparison.Worse} {
		slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Item, b.Item) })
	}
	return comparison, nil
}

func (c *Comparison) add(change Change) {
	if change.Was == "" {
		c.Added++
		return
	}
	c.Removed--
	switch passed, passes := change.Was == events.GatePass, change.Now == events.GatePass; {
	case passed == passes:
		c.Same++
	case passes:
		c.Better = append(c.Better, change)
	default:
		c.Worse = append(c.Worse, change)
	}
}

// Summary gives the pass rate and the bar in a sentence without its full stop.
func (r *Result) Summary() string {
	return fmt.Sprintf("%s of %d reviews passed, and the bar is %s", Percent(r.PassRate), size(&r.Batch), Percent(r.MinPass))
}

// Percent rounds down, so that a share just under the bar does not read as the bar.
func Percent(share float64) string {
	return strconv.FormatFloat(math.Floor(share*10000+1e-6)/100, 'f', -1, 64) + "%"
}
