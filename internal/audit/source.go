package audit

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// Source is a log and what the workers made of it: a Live service or a Bundle.
type Source interface {
	// Progress is how many messages have been read, and what share of the whole that is, or 0 if it is not known.
	// It may be called at any time.
	Progress() (messages int64, share float64)

	head() head
	// removals returns the tombstones and retention's counts of removed decisions. It must be called before log.
	removals(report func(Problem)) ([]aggregate.Entry, error)
	// log must be read before outputs. Both report the problems that they can find without a replay.
	log(ctx context.Context, report func(Problem)) entries
	outputs(ctx context.Context, report func(Problem)) entries
	// get returns an entry that log has yielded, or logreader.ErrNotFound.
	get(ctx context.Context, sequence uint64) (logreader.Entry, error)
}

type entries = iter.Seq2[logreader.Entry, error]

// head says what a source holds.
type head struct {
	Prefix events.Namespace `json:"prefix"`
	Selection
	// Reached has, for each partition, the log sequence up to which the workers had stored every output.
	Reached []uint64 `json:"reached"`
	// Deleted is how many deleted decisions the removals must account for.
	Deleted int `json:"deleted,omitzero"`
}

// fetch returns the inputs at those of the sequences that the source still has.
func fetch(ctx context.Context, source Source, sequences []uint64) ([]*aggregate.Input, error) {
	const atOnce = 16
	inputs, err := parallel.Map(ctx, atOnce, sequences, func(ctx context.Context, sequence uint64) (*aggregate.Input, error) {
		entry, err := source.get(ctx, sequence)
		if err != nil {
			return nil, logreader.IgnoreNotFound(err)
		}
		return aggregate.Read(aggregate.Entry(entry)), nil
	})
	return slices.DeleteFunc(inputs, func(in *aggregate.Input) bool { return in == nil }), err
}

// inParallel parses a source's log or its outputs on every core, and hands the results to use in order.
func inParallel[T any](ctx context.Context, from func(context.Context, func(Problem)) entries, report func(Problem), parse func(logreader.Entry) T, use func([]T) error) error {
	const chunkEntries, chunkBytes = 256, 1 << 20
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan chan []T, runtime.GOMAXPROCS(0))
	start := func(chunk []logreader.Entry) error {
		done := make(chan []T, 1)
		go func() { done <- lists.Map(chunk, parse) }()
		return parallel.Send(ctx, queue, done)
	}
	group.Go(func() error {
		defer close(queue)
		var chunk []logreader.Entry
		size := 0
		for entry, err := range from(ctx, report) {
			if err != nil {
				return err
			}
			chunk = append(chunk, entry)
			size += len(entry.Body)
			if len(chunk) == chunkEntries || size >= chunkBytes {
				if err := start(chunk); err != nil {
					return err
				}
				chunk = nil
				size = 0
			}
		}
		return start(chunk)
	})
	group.Go(func() error {
		for done := range queue {
			if err := use(<-done); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
