package audit

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/audit/scratch"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// pass is one reading of a log, from start to end. Only unfinished reviews stay in memory: a
// finished one is saved to disk, and is restored if a later event names it.
type pass struct {
	source  Source
	engine  *aggregate.Engine
	reviews scratch.Table[saved]
	// batches holds the batches that have finished.
	batches scratch.Table[aggregate.BatchState]
	// removals are the source's tombstones and retention counts. tombstones has just the former, parsed.
	removals   []aggregate.Entry
	tombstones []*aggregate.Tombstone
	// emit, if set, takes each output. Partitions call it concurrently.
	emit func(output aggregate.Output, partition int, cause uint64) error
	// unfinished, if set, takes each review that the end of the log leaves unfinished, concurrently.
	unfinished func(aggregate.Summary)
}

// saved is enough to restore a review. Once the log has been read, every review has one.
type saved struct {
	aggregate.Key
	Sequences []uint64
	// At is when the review was decided, or else when it was opened.
	At      time.Time
	Decided bool
	// Successor is the attempt that supersedes the review.
	Successor string `json:",omitempty"`
	// Unread is how many of the last Sequences were added by postpone.
	Unread int `json:",omitzero"`
}

func tableKey(key aggregate.Key) string { return key.Pipeline + "." + key.Review }

type parsed struct {
	partition int
	in        *aggregate.Input
}

// run reads the whole log.
func (r *pass) run(ctx context.Context, report func(Problem)) (err error) {
	r.removals, err = r.source.removals(report)
	if err != nil {
		return err
	}
	r.tombstones = lists.Filter(lists.Map(r.removals, aggregate.ReadTombstone), func(t *aggregate.Tombstone) bool { return t != nil })
	group, ctx := errgroup.WithContext(ctx)
	queues := map[int]chan []*aggregate.Input{}
	dispatch := func(chunk []parsed) error {
		shares := map[int][]*aggregate.Input{}
		for _, p := range chunk {
			shares[p.partition] = append(shares[p.partition], p.in)
		}
		for number, share := range shares {
			if queues[number] == nil {
				p := &partition{pass: r, number: number, ledger: r.newLedger(), loaded: map[aggregate.Key]bool{}}
				inputs := make(chan []*aggregate.Input, 4)
				queues[number] = inputs
				group.Go(func() error { return p.run(ctx, inputs) })
			}
			if err := parallel.Send(ctx, queues[number], share); err != nil {
				return err
			}
		}
		return nil
	}
	group.Go(func() error {
		err := inParallel(ctx, r.source.log, report, func(entry logreader.Entry) parsed {
			return parsed{partitionOf(entry.Subject), aggregate.Read(aggregate.Entry(entry))}
		}, dispatch)
		for _, inputs := range queues {
			close(inputs)
		}
		return err
	})
	return group.Wait()
}

// newLedger returns a ledger that knows of every erasure.
func (r *pass) newLedger() *aggregate.Ledger {
	ledger := r.engine.Ledger()
	for _, t := range r.tombstones {
		ledger.Erase(t)
	}
	return ledger
}

// restore returns a saved review and its inputs.
func (r *pass) restore(ctx context.Context, s *saved) (*aggregate.Review, []*aggregate.Input, error) {
	inputs, err := fetch(ctx, r.source, s.Sequences)
	if err != nil {
		return nil, nil, err
	}
	review, err := r.engine.Ledger().Restore(s.Key, inputs)
	return review, inputs, err
}

// timeOf returns the time by which a review is selected. If the log has no such review, it returns the time given.
func (r *pass) timeOf(key aggregate.Key, otherwise time.Time) (time.Time, error) {
	review, err := r.reviews.Get(tableKey(key))
	if review == nil {
		return otherwise, err
	}
	return review.At, err
}

func (r *pass) close() error { return errors.Join(r.reviews.Close(), r.batches.Close()) }
