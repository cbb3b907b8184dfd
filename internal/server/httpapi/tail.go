package httpapi

import (
	"context"
	"sync"

	"github.com/gavel/gavel/internal/broker/logreader"
)

// tail watches for one pipeline's new decisions, or its new amendments, on behalf of all their readers.
// A reader has no consumer of its own, because the server copies each event for each consumer.
type tail struct {
	stream *logreader.Stream
	filter string
	// ended is closed once the tail has failed, or has no readers left.
	ended <-chan struct{}
	stop  context.CancelFunc
	// readers is guarded by the mutex of tails.
	readers int

	mu      sync.Mutex
	latest  uint64
	changed chan struct{}
}

// tails are the tails that have readers, by filter.
type tails struct {
	mu   sync.Mutex
	open map[string]*tail
}

// join returns the tail of a filter. A new one starts after the sequence end, and stops with ctx at the latest.
func (all *tails) join(ctx context.Context, stream *logreader.Stream, filter string, end uint64) *tail {
	all.mu.Lock()
	defer all.mu.Unlock()
	t := all.open[filter]
	if t == nil {
		ctx, stop := context.WithCancel(ctx)
		t = &tail{stream: stream, filter: filter, ended: ctx.Done(), stop: stop, latest: end, changed: make(chan struct{})}
		all.open[filter] = t
		go func() {
			t.follow(ctx, end+1)
			all.mu.Lock()
			defer all.mu.Unlock()
			all.remove(t)
		}()
	}
	t.readers++
	return t
}

func (all *tails) leave(t *tail) {
	all.mu.Lock()
	defer all.mu.Unlock()
	t.readers--
	if t.readers == 0 {
		all.remove(t)
	}
}

func (all *tails) remove(t *tail) {
	t.stop()
	if all.open[t.filter] == t {
		delete(all.open, t.filter)
	}
}

func (t *tail) follow(ctx context.Context, from uint64) {
	for entries, err := range (logreader.Feed{Stream: t.stream.HeadersOnly(), Filter: t.filter, From: from}).Entries(ctx) {
		if err != nil {
			return
		}
		t.mu.Lock()
		t.latest = entries[len(entries)-1].Sequence
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
	}
}

// end returns the latest sequence that the tail knows of, and a channel that is closed when a newer event arrives.
func (t *tail) end() (sequence uint64, changed <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest, t.changed
}
