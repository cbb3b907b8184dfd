package store

import (
	"context"
	"fmt"
	"iter"

	"github.com/gavel/gavel/aggregate"
)

// readsAtOnce bounds the entries that one store has asked the server for. A reply may have 1.4 MB,
// and a server drops a connection that has 64 MiB waiting.
const readsAtOnce = 16

// Inputs returns the log's entries at these sequences, parsed. A review may have many, so use EachInput for those.
func (s Store) Inputs(ctx context.Context, sequences []uint64) ([]*aggregate.Input, error) {
	return FetchAll(ctx, sequences, s.input)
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
					in, err := s.input(ctx, sequence)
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

func (s Store) input(ctx context.Context, sequence uint64) (*aggregate.Input, error) {
	select {
	case s.reads <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	entry, err := s.Log.Get(ctx, sequence)
	<-s.reads
	if err != nil {
		return nil, fmt.Errorf("log sequence %d: %w", sequence, err)
	}
	return aggregate.Read(aggregate.Entry(entry)), nil
}
