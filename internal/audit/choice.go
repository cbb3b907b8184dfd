package audit

import (
	"context"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// choice is the part of a service that goes into a bundle. For less than whole
// pipelines, a pass over the log finds the entries that each review needs.
type choice struct {
	reading
	live *Live
	// wanted has a bit for each log sequence, in words of 64. It is nil if all are wanted.
	wanted map[uint64]uint64
}

func newChoice(live *Live, engine *aggregate.Engine) *choice {
	return &choice{reading: reading{source: live, engine: engine}, live: live}
}

func ignore(Problem) {}

func isRulebook(subject string) bool {
	return strings.Count(subject, ".") == 3 && partitionOf(subject) >= 0 && strings.HasSuffix(subject, "."+aggregate.RulebookToken)
}

func (c *choice) make(ctx context.Context) error {
	if c.live.about.whole() {
		return nil
	}
	if err := c.run(ctx, ignore); err != nil {
		return err
	}
	c.wanted = map[uint64]uint64{}
	return c.reviews.Each(func(s *saved) error {
		if !c.live.about.covers(s.Key, s.At) {
			return nil
		}
		c.want(s.Sequences, s.Sequences[len(s.Sequences)-1])
		if s.Successor == "" {
			return nil
		}
		// The event that superseded it replays only with the settings that it was accepted under.
		successor, err := c.reviews.Get(tableKey(aggregate.Key{Pipeline: s.Pipeline, Review: s.Successor}))
		if successor != nil {
			c.want(successor.Sequences, s.Sequences[len(s.Sequences)-1])
		}
		return err
	})
}

func (c *choice) want(sequences []uint64, through uint64) {
	for _, sequence := range sequences {
		if sequence <= through {
			c.wanted[sequence/64] |= 1 << (sequence % 64)
		}
	}
}

func (c *choice) log(ctx context.Context) entries {
	return where(c.live.log(ctx, ignore), func(entry logreader.Entry) (bool, error) {
		return c.wanted == nil || c.wanted[entry.Sequence/64]&(1<<(entry.Sequence%64)) != 0, nil
	})
}

// outputs also keeps an output whose review is not in the log, if it was stored in the range, because an audit must see it.
func (c *choice) outputs(ctx context.Context) entries {
	return where(c.live.outputs(ctx, ignore), func(entry logreader.Entry) (bool, error) {
		to := addressOf(entry.Subject)
		if c.wanted == nil || to.kind == batchKind {
			return c.wanted == nil, nil
		}
		at, err := c.timeOf(to.Key, entry.Time)
		return c.live.about.covers(to.Key, at), err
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
