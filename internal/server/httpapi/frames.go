package httpapi

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/report"
)

const (
	frameCacheBytes = 64 << 20
	// frameOverhead is what a cached frame takes besides its text.
	frameOverhead = 512
	// frameLife is short, so that an event is not sent long after retention has removed it.
	frameLife   = time.Minute
	loadsAtOnce = 8
)

// frameKey identifies the first event that matches a tail's filter, at or after the sequence from.
type frameKey struct {
	tail *tail
	from uint64
	// amended keeps a stream from getting a frame that was cached before an erasure. See position.key.
	amended uint64
}

// frame is an encoded server-sent event, without its id. The id differs from client to client.
type frame struct {
	sequence uint64
	// name is empty for a decision, so that it is an EventSource's plain message.
	name string
	// data ends with the empty line. It is empty for an event that this version does not know.
	data []byte
}

// frameCache reads and encodes events for all the open streams, within a fixed amount of memory.
// It drops the oldest frame first.
type frameCache struct {
	// stopping is the context of every load. One client's context must not cancel a load, because other clients may be waiting for it.
	stopping context.Context
	log      *slog.Logger
	loading  *semaphore.Weighted

	mu    sync.Mutex
	loads map[frameKey]*frameLoad
	// cached lists the loads that have succeeded, oldest first.
	cached []frameKey
	// room is the number of bytes that may still be cached.
	room int
}

// frameLoad has its frame or its error once done is closed.
type frameLoad struct {
	done  chan struct{}
	frame frame
	err   error
	at    time.Time
}

func newFrameCache(stopping context.Context, log *slog.Logger) *frameCache {
	return &frameCache{stopping: stopping, log: log, loading: semaphore.NewWeighted(loadsAtOnce), loads: map[frameKey]*frameLoad{}, room: frameCacheBytes}
}

// get returns a frame, or logreader.ErrNotFound. The caller must not keep it while it waits for a client.
func (f *frameCache) get(ctx context.Context, key frameKey) (frame, error) {
	found, err := f.await(ctx, key)
	if errors.Is(err, logreader.ErrNotFound) {
		// That load may have begun before the event was stored. The next begins after this call did.
		return f.await(ctx, key)
	}
	return found, err
}

func (f *frameCache) await(ctx context.Context, key frameKey) (frame, error) {
	load := f.find(key)
	if load == nil {
		if err := f.loading.Acquire(ctx, 1); err != nil {
			return frame{}, err
		}
		load = f.start(key)
	}
	select {
	case <-load.done:
		return load.frame, load.err
	case <-ctx.Done():
		return frame{}, ctx.Err()
	}
}

// prefetch starts to load an event, unless that would make another reader wait.
func (f *frameCache) prefetch(key frameKey) {
	if f.find(key) == nil && f.loading.TryAcquire(1) {
		f.start(key)
	}
}

func (f *frameCache) find(key frameKey) *frameLoad {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.trim()
	return f.loads[key]
}

// start begins loading a frame. The caller must have acquired a slot of f.loading, which is released when the load ends.
func (f *frameCache) start(key frameKey) *frameLoad {
	f.mu.Lock()
	defer f.mu.Unlock()
	if load := f.loads[key]; load != nil {
		f.loading.Release(1)
		return load
	}
	load := &frameLoad{done: make(chan struct{})}
	f.loads[key] = load
	go func() {
		defer f.loading.Release(1)
		defer close(load.done)
		load.frame, load.err = f.read(key)
		f.keep(key, load)
	}()
	return load
}

func (f *frameCache) keep(key frameKey, load *frameLoad) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if load.err != nil {
		delete(f.loads, key)
		return
	}
	load.at = time.Now()
	f.cached = append(f.cached, key)
	f.room -= cap(load.frame.data) + frameOverhead
	f.trim()
}

func (f *frameCache) trim() {
	for len(f.cached) > 0 && (f.room < 0 || time.Since(f.loads[f.cached[0]].at) > frameLife) {
		oldest := f.cached[0]
		f.cached = f.cached[1:]
		f.room += cap(f.loads[oldest].frame.data) + frameOverhead
		delete(f.loads, oldest)
	}
}

func (f *frameCache) read(key frameKey) (frame, error) {
	ctx, cancel := context.WithTimeout(f.stopping, callTimeout)
	defer cancel()
	var entry logreader.Entry
	err := election.Await(ctx, f.log, func(ctx context.Context) (err error) {
		entry, err = key.tail.stream.First(ctx, key.tail.filter, key.from)
		return err
	})
	if err != nil {
		return frame{}, err
	}
	return encodeFrame(entry)
}

func encodeFrame(entry logreader.Entry) (frame, error) {
	var event events.Event
	if err := event.UnmarshalJSON(entry.Body); err != nil {
		return frame{}, err
	}
	data, err := event.Update()
	if data == nil || err != nil {
		return frame{sequence: entry.Sequence}, err
	}
	text := bytes.NewBufferString("data: ")
	if err := report.WriteJSON(text, data); err != nil {
		return frame{}, err
	}
	encoded := frame{sequence: entry.Sequence, data: append(text.Bytes(), '\n')}
	if event.Type != events.TypeDecision {
		encoded.name = event.Type
	}
	return encoded, nil
}
