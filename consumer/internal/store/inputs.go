package store

import (
	"context"
	"fmt"
	"iter"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// readsAtOnce limits how many log entries a Store requests at a time. A reply may have 1.4 MB, and the server drops a
// connection that has 64 MiB waiting.
const readsAtOnce = 16

// Inputs returns the log's entries at these sequences, parsed. For a review's entries, which may be many, use EachInput.
func (s Store) Inputs(ctx context.Context, sequences []uint64) ([]*aggregate.Input, error) {
	return FetchAll(ctx, sequences, s.Input)
}

// EachInputOf is EachInput for entries of one partition. Where many lie close together, it reads them in bulk.
func (s Store) EachInputOf(ctx context.Context, partition int, sequences []uint64) iter.Seq2[*aggregate.Input, error] {
	return func(yield func(*aggregate.Input, error) bool) {
		for left := sequences; len(left) > 0; {
			start, end := s.firstRun(left)
			for in, err := range s.EachInput(ctx, left[:start]) {
				if !yield(in, err) || err != nil {
					return
				}
			}
			run := left[start:end]
			left = left[end:]
			if len(run) == 0 {
				return
			}
			for entry := range s.Log.Pick(ctx, s.LogFilter(partition), run) {
				run = run[1:]
				if !yield(aggregate.Read(aggregate.Entry(entry)), nil) {
					return
				}
			}
			for in, err := range s.EachInput(ctx, run) {
				if !yield(in, err) || err != nil {
					return
				}
			}
		}
	}
}

// firstRun finds the first run of sequences that is worth reading in bulk. If there is none, start and end are both the length.
func (s Store) firstRun(sequences []uint64) (start, end int) {
	// Reading an entry in bulk costs about an eighth of asking for it, and other partitions' entries are not read.
	const leastRun, cheaper = 32, 8
	for ; start < len(sequences); start = end {
		end = start + 1
		// Extend the run while its sequences are close together on average. The extra allowance lets it start with a few that are far apart.
		for end < len(sequences) && sequences[end]-sequences[start] <= uint64((end-start+cheaper)*cheaper*min(s.Partitions, defaultPartitions)) {
			end++
		}
		if end-start >= leastRun {
			return start, end
		}
	}
	return start, start
}

// EachInput yields the log's entries at these sequences, parsed and in order. It reads only a few ahead. An error ends it.
func (s Store) EachInput(ctx context.Context, sequences []uint64) iter.Seq2[*aggregate.Input, error] {
	type read struct {
		in  *aggregate.Input
		err error
	}
	return func(yield func(*aggregate.Input, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var ahead []chan read
		started := 0
		for range sequences {
			for ; started < len(sequences) && len(ahead) < readsAtOnce; started++ {
				done := make(chan read, 1)
				ahead = append(ahead, done)
				sequence := sequences[started]
				go func() {
					in, err := s.Input(ctx, sequence)
					done <- read{in, err}
				}()
			}
			next := <-ahead[0]
			ahead = ahead[1:]
			if !yield(next.in, next.err) || next.err != nil {
				return
			}
		}
	}
}

// Input returns the log's entry at a sequence, parsed.
func (s Store) Input(ctx context.Context, sequence uint64) (*aggregate.Input, error) {
	if err := parallel.Send(ctx, s.reads, struct{}{}); err != nil {
		return nil, err
	}
	entry, err := s.Log.Get(ctx, sequence)
	<-s.reads
	if err != nil {
		return nil, fmt.Errorf("log sequence %d: %w", sequence, err)
	}
	return aggregate.Read(aggregate.Entry(entry)), nil
}
