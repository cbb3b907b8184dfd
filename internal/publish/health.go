package publish

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	// heartbeat is how often the process that runs a publisher rewrites its health, even if nothing has changed.
	heartbeat = 3 * time.Second
	// reportPause keeps a busy publisher from writing a report for each delivery.
	reportPause = 250 * time.Millisecond
)

// reporter keeps a publisher's Health, and stores it in a goroutine of its own so that no delivery waits for that.
type reporter struct {
	registry *Registry
	key      string
	changed  chan struct{}
	// revision is that of this owner's last report.
	revision uint64

	mu     sync.Mutex
	health Health
}

func newReporter(ctx context.Context, registry *Registry, name string) *reporter {
	r := &reporter{registry: registry, key: "health." + name, changed: make(chan struct{}, 1)}
	// If this fails, only the last owner's error and times are lost.
	_, _ = registry.get(ctx, r.key, &r.health)
	r.health.clearFailure()
	return r
}

func (r *reporter) run(ctx context.Context) {
	for ctx.Err() == nil {
		r.store(ctx, false)
		_ = retry.Sleep(ctx, reportPause)
		select {
		case <-ctx.Done():
		case <-r.changed:
		case <-time.After(heartbeat):
		}
	}
	r.store(ctx, true)
}

// store is best effort: the next report makes up for one that fails.
func (r *reporter) store(ctx context.Context, leaving bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	r.mu.Lock()
	health := r.health
	r.mu.Unlock()
	health.SeenAt = time.Now().UTC()
	var conditions []jetstream.PublishOpt
	if leaving {
		// Write only if the last report is still ours. If another process has taken over, the publisher has not stopped.
		health.SeenAt = time.Time{}
		conditions = append(conditions, jetstream.WithExpectLastSequencePerSubject(r.revision))
	}
	if revision, err := r.registry.write(ctx, r.key, health, conditions...); err == nil {
		r.revision = revision
	}
}

// update changes the health and wakes the goroutine that stores it.
func (r *reporter) update(change func(h *Health, now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.health, time.Now().UTC())
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

func (r *reporter) delivered() {
	r.update(func(h *Health, now time.Time) {
		h.DeliveredAt = now
		h.clearFailure()
	})
}

func (r *reporter) failed(reason string, group []Message, pause time.Duration) (since time.Time) {
	first := group[0]
	r.update(func(h *Health, now time.Time) {
		h.LastError = reason
		h.LastErrorAt = now
		h.FailingSince = cmp.Or(h.FailingSince, now)
		h.Stuck = &Stuck{ID: first.Event.ID, Topic: first.Topic, Pipeline: first.Pipeline, Review: first.Event.Subject, Events: len(group), NextTry: now.Add(pause)}
		since = h.FailingSince
	})
	return since
}

// unstuck clears the failing delivery, if there was one, because it will not be tried again.
func (r *reporter) unstuck() {
	r.update(func(h *Health, _ time.Time) { h.clearFailure() })
}

func (h *Health) clearFailure() {
	h.FailingSince = time.Time{}
	h.Stuck = nil
}
