package audit

import (
	"context"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

// subset is the Source of a bundle that holds less than whole pipelines.
type subset struct {
	*Live
	pass pass
	// wanted has a bit for each log sequence, in words of 64.
	wanted map[uint64]uint64
}

// choose reads the whole log, to find the entries that the selected reviews need.
func (c *subset) choose(ctx context.Context) error {
	if err := c.pass.run(ctx, func(Problem) {}); err != nil {
		return err
	}
	c.wanted = map[uint64]uint64{}
	return c.pass.reviews.Each(func(s *saved) error {
		if !c.about.covers(s.Key, s.At) {
			return nil
		}
		c.want(s.Sequences, s.Sequences[len(s.Sequences)-1])
		if s.Successor == "" {
			return nil
		}
		// Include the successor's entries up to the event that superseded this review. That event needs the successor's rulebook to replay.
		successor, err := c.pass.reviews.Get(tableKey(aggregate.Key{Pipeline: s.Pipeline, Review: s.Successor}))
		if successor != nil {
			c.want(successor.Sequences, s.Sequences[len(s.Sequences)-1])
		}
		return err
	})
}

func (c *subset) want(sequences []uint64, through uint64) {
	for _, sequence := range sequences {
		if sequence <= through {
			c.wanted[sequence/64] |= 1 << (sequence % 64)
		}
	}
}

// removals leaves out, if one review is selected, all but its own tombstone.
func (c *subset) removals(func(Problem)) ([]aggregate.Entry, error) {
	return lists.Filter(c.survey.Removals, func(record aggregate.Entry) bool {
		t := aggregate.ReadTombstone(record)
		return c.about.Review == "" || t != nil && slices.Contains(t.Reviews, c.about.Review)
	}), nil
}

func (c *subset) log(ctx context.Context, report func(Problem)) entries {
	return where(c.Live.log(ctx, report), func(entry logreader.Entry) (bool, error) {
		return c.wanted[entry.Sequence/64]&(1<<(entry.Sequence%64)) != 0, nil
	})
}

// outputs also keeps an output whose review is not in the log, if it was stored in the range, because an audit must see it.
func (c *subset) outputs(ctx context.Context, report func(Problem)) entries {
	return where(c.Live.outputs(ctx, report), func(entry logreader.Entry) (bool, error) {
		to := addressOf(entry.Subject)
		at, err := c.pass.timeOf(to.Key, entry.Time)
		return to.kind != batchKind && c.about.covers(to.Key, at), err
	})
}

func where(all entries, keep func(logreader.Entry) (bool, error)) entries {
	return func(yield func(logreader.Entry, error) bool) {
		for entry, err := range all {
			kept := true
			if err == nil {
				kept, err = keep(entry)
			}
			if (kept || err != nil) && !yield(entry, err) {
				return
			}
		}
	}
}
