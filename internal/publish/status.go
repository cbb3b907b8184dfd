package publish

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/parallel"
)

// State sums up a publisher in a word.
type State string

// The states.
const (
	StateOK      State = "ok"      // it is delivering, or has nothing to deliver
	StateFailing State = "failing" // its last attempt failed and will be repeated
	StateStopped State = "stopped" // no process is running it
)

// Status is how a publisher is doing.
type Status struct {
	Name  string `json:"name"`
	Kind  string `json:"kind"`
	State State  `json:"state"`
	// Lag counts the stored events of its topics and pipelines that it has yet to deal with.
	Lag    uint64 `json:"lag"`
	Parked int    `json:"parked"`
	Health
}

// Health is what the process that runs a publisher last said about it.
type Health struct {
	// LastError is why the latest failed attempt failed. It stays after a recovery.
	LastError   string    `json:"last_error"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
	// FailingSince is zero unless a delivery is being retried.
	FailingSince time.Time `json:"failing_since,omitzero"`
	// Stuck is the delivery that is being retried, if any.
	Stuck       *Stuck    `json:"stuck,omitempty"`
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
	// SeenAt is zero once that process has stopped running the publisher.
	SeenAt time.Time `json:"seen_at,omitzero"`
}

// Stuck is a delivery that has failed and will be tried again.
type Stuck struct {
	// ID, Topic, Pipeline and Review are those of its first event.
	ID       string `json:"id"`
	Topic    Topic  `json:"event"`
	Pipeline string `json:"pipeline"`
	Review   string `json:"review"`
	// Events counts the events that are delivered together.
	Events  int       `json:"events"`
	NextTry time.Time `json:"next_try"`
}

func (h Health) state(now time.Time) State {
	switch {
	case now.Sub(h.SeenAt) > 3*heartbeat:
		return StateStopped
	case !h.FailingSince.IsZero():
		return StateFailing
	}
	return StateOK
}

// Statuses reports on every registered publisher, by name.
func (r *Registry) Statuses(ctx context.Context) ([]Status, error) {
	names, err := r.names(ctx)
	if err != nil {
		return nil, err
	}
	return parallel.Map(ctx, 8, names, r.Status)
}

// Status reports on one publisher, or returns ErrUnknown.
func (r *Registry) Status(ctx context.Context, name string) (Status, error) {
	described, err := r.describe(ctx, name)
	if err != nil {
		return Status{}, err
	}
	status := Status{Name: name, Kind: described.Kind}
	if _, err := r.get(ctx, "health."+name, &status.Health); err != nil {
		return Status{}, err
	}
	status.State = status.state(time.Now())
	for _, stream := range streams(r.namespace) {
		consumer, err := r.js.Consumer(ctx, stream, consumerPrefix+name)
		if err == nil {
			status.Lag += lag(consumer.CachedInfo())
		} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return Status{}, err
		}
	}
	parked, err := r.keys(ctx, parkedKeys(name))
	status.Parked = len(parked)
	return status, err
}

func lag(info *jetstream.ConsumerInfo) uint64 {
	return info.NumPending + uint64(max(info.NumAckPending, 0))
}

// nextNeeded is the lowest sequence that a consumer may still be given.
func nextNeeded(info *jetstream.ConsumerInfo) uint64 {
	if info.NumAckPending > 0 {
		return info.AckFloor.Stream + 1
	}
	return info.Delivered.Stream + 1
}

// Needed returns the lowest sequence of a stream that some publisher has yet
// to deliver or has parked, or else the sequence after the stream's last.
// Retention may delete what is below it.
func (r *Registry) Needed(ctx context.Context, streamName string) (uint64, error) {
	// An event moves from the stream to a consumer, and is parked before it is acknowledged. Checking the stream, then
	// the consumers and then the parked events cannot miss one that is moving.
	stream, err := r.js.Stream(ctx, streamName)
	if err != nil {
		return 0, err
	}
	needed := stream.CachedInfo().State.LastSeq + 1
	names, err := r.names(ctx)
	if err != nil {
		return 0, err
	}
	for _, name := range names {
		consumer, err := stream.Consumer(ctx, consumerPrefix+name)
		if err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return 0, err
		}
		if err == nil && lag(consumer.CachedInfo()) > 0 {
			needed = min(needed, nextNeeded(consumer.CachedInfo()))
		}
	}
	parked, err := r.keys(ctx, "parked.*."+streamName+".*")
	if err != nil {
		return 0, err
	}
	for _, key := range parked {
		needed = min(needed, parkedSequence(key))
	}
	return needed, nil
}
