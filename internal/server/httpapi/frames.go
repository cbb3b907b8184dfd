package httpapi

import (
	"bytes"
	"context"
	"log/slog"
	"sync"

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
	// loadingBytes limits the events that are being read from NATS, of which each counts as at least leastLoadBytes.
	loadingBytes   = 4 << 20
	leastLoadBytes = loadingBytes / 16
)

// storedEvent says where a decision or an amendment is.
type storedEvent struct {
	stream   *logreader.Stream
	sequence uint64
	// at tells the event from one with the same sequence in a stream that has been replaced.
	at   int64
	size int
}

// frame is a server-sent event without its id, which depends on the reader.
type frame struct {
	// name is empty for a decision, so that it is an EventSource's plain message.
	name string
	// data ends with the empty line. It is empty for an event that this version does not know.
	data []byte
}

// frameCache reads and encodes events for all the open streams, within a fixed amount of memory.
// It drops the oldest frame first.
type frameCache struct {
	// stopping ends the loads. A reader's own context must not, since others may be waiting.
	stopping context.Context
	log      *slog.Logger
	loading  *semaphore.Weighted

	mu    sync.Mutex
	loads map[storedEvent]*frameLoad
	// cached lists the loads that have succeeded, oldest first.
	cached []storedEvent
	// room is the number of bytes that may still be cached.
	room int
}

// frameLoad has its frame or its error once done is closed.
type frameLoad struct {
	done  chan struct{}
	frame frame
	err   error
}

func newFrameCache(stopping context.Context, log *slog.Logger) *frameCache {
	return &frameCache{stopping: stopping, log: log, loading: semaphore.NewWeighted(loadingBytes), loads: map[storedEvent]*frameLoad{}, room: frameCacheBytes}
}

func (e storedEvent) weight() int64 { return int64(min(max(e.size, leastLoadBytes), loadingBytes)) }

// get returns an event's frame, which is the same each time. The caller must not keep it while it waits for a client.
func (f *frameCache) get(ctx context.Context, e storedEvent) (frame, error) {
	load := f.find(e)
	if load == nil {
		if err := f.loading.Acquire(ctx, e.weight()); err != nil {
			return frame{}, err
		}
		load = f.start(e)
	}
	select {
	case <-load.done:
		return load.frame, load.err
	case <-ctx.Done():
		return frame{}, ctx.Err()
	}
}

// prefetch starts to load an event, unless that would make another reader wait.
func (f *frameCache) prefetch(e storedEvent) {
	if f.find(e) == nil && f.loading.TryAcquire(e.weight()) {
		f.start(e)
	}
}

func (f *frameCache) find(e storedEvent) *frameLoad {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.loads[e]
}

// start takes over the event's weight, which the caller has acquired.
func (f *frameCache) start(e storedEvent) *frameLoad {
	f.mu.Lock()
	defer f.mu.Unlock()
	if load := f.loads[e]; load != nil {
		f.loading.Release(e.weight())
		return load
	}
	load := &frameLoad{done: make(chan struct{})}
	f.loads[e] = load
	go func() {
		defer f.loading.Release(e.weight())
		defer close(load.done)
		load.frame, load.err = f.read(e)
		f.keep(e, load)
	}()
	return load
}

func (f *frameCache) keep(e storedEvent, load *frameLoad) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if load.err != nil {
		delete(f.loads, e)
		return
	}
	f.cached = append(f.cached, e)
	f.room -= cap(load.frame.data) + frameOverhead
	for f.room < 0 {
		oldest := f.cached[0]
		f.cached = f.cached[1:]
		f.room += cap(f.loads[oldest].frame.data) + frameOverhead
		delete(f.loads, oldest)
	}
}

func (f *frameCache) read(e storedEvent) (frame, error) {
	ctx, cancel := context.WithTimeout(f.stopping, callTimeout)
	defer cancel()
	var entry logreader.Entry
	err := election.Await(ctx, f.log, func() (err error) {
		entry, err = e.stream.Get(ctx, e.sequence)
		return err
	})
	if err != nil {
		return frame{}, err
	}
	return encodeFrame(entry.Body)
}

func encodeFrame(body []byte) (frame, error) {
	var event events.Event
	if err := event.UnmarshalJSON(body); err != nil {
		return frame{}, err
	}
	data := sentData(event.Type)
	if data == nil {
		return frame{}, nil
	}
	if err := event.DataAs(data); err != nil {
		return frame{}, err
	}
	text := bytes.NewBufferString("data: ")
	if err := report.WriteJSON(text, data); err != nil {
		return frame{}, err
	}
	encoded := frame{data: append(text.Bytes(), '\n')}
	if event.Type != events.TypeDecision {
		encoded.name = event.Type
	}
	return encoded, nil
}

// sentData returns the empty data of a type of event that streams send, or nil.
func sentData(eventType string) events.Data {
	switch eventType {
	case events.TypeDecision:
		return new(events.Decision)
	case events.TypeOverridden:
		return new(events.Overridden)
	case events.TypeSuperseded:
		return new(events.Superseded)
	case events.TypeDismissed:
		return new(events.Dismissed)
	}
	return nil
}
