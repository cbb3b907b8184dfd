package publish

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Parked is an event that a destination refused for good. The event itself
// stays in its stream until it is retried with success or discarded.
type Parked struct {
	Publisher string `json:"publisher"`
	// ID is the event's id.
	ID       string    `json:"id"`
	Topic    Topic     `json:"event"`
	Pipeline string    `json:"pipeline"`
	Review   string    `json:"review"`
	Reason   string    `json:"reason"`
	ParkedAt time.Time `json:"parked_at"`
	Stream   string    `json:"stream"`
	Sequence uint64    `json:"sequence"`
	// Retrying says that a retry has been asked for and has not ended yet.
	Retrying bool `json:"retrying"`
}

func parkedKeys(name string) string { return "parked." + name + ".>" }

// The sequence is padded so that keys sort in stream order.
func parkedKey(name string, at place) string {
	return fmt.Sprintf("parked.%s.%s.%020d", name, at.stream, at.sequence)
}

func parkedSequence(key string) uint64 {
	// A key that does not parse gives 0, so that retention deletes nothing.
	sequence, _ := strconv.ParseUint(key[strings.LastIndexByte(key, '.')+1:], 10, 64)
	return sequence
}

func (p Parked) place() place { return place{p.Stream, p.Sequence} }

func (p Parked) key() string { return parkedKey(p.Publisher, p.place()) }

// Parked lists a publisher's parked events in stream order: all of them, or
// those whose review id or event id is one of ids. An id that matches none is an error.
func (r *Registry) Parked(ctx context.Context, name string, ids ...string) ([]Parked, error) {
	list, err := r.OldestParked(ctx, name, math.MaxInt)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(list, func(p Parked) bool { return p.ID == id || p.Review == id }) {
			return nil, fmt.Errorf("%s has parked no review or event %q; `gavel publishers parked %[1]s` lists what it has", name, id)
		}
	}
	return lists.Filter(list, func(p Parked) bool { return allows(ids, p.ID) || allows(ids, p.Review) }), nil
}

// OldestParked returns a publisher's first parked events, and does not read the others.
func (r *Registry) OldestParked(ctx context.Context, name string, limit int) ([]Parked, error) {
	if _, err := r.describe(ctx, name); err != nil {
		return nil, err
	}
	return r.readParked(ctx, name, limit)
}

// readParked takes a publisher's name, or "*" for all.
func (r *Registry) readParked(ctx context.Context, name string, limit int) (list []Parked, err error) {
	keys, err := r.keys(ctx, parkedKeys(name))
	if err != nil {
		return nil, err
	}
	for _, key := range keys[:min(len(keys), limit)] {
		var parked Parked
		revision, err := r.get(ctx, key, &parked)
		if err != nil {
			return nil, err
		}
		if revision > 0 {
			list = append(list, parked)
		}
	}
	return list, nil
}

// Retry asks for parked events to be delivered again. The request is stored,
// so it waits until some process runs their publisher. An event that is already
// being retried, or is no longer parked, is left alone.
func (r *Registry) Retry(ctx context.Context, list []Parked) error {
	for _, parked := range list {
		err := r.amend(ctx, parked.key(), func(p *Parked) { p.Retrying = true })
		if err != nil {
			return err
		}
	}
	return nil
}

// amend changes a parked event. It never brings back one that has been delivered or discarded meanwhile.
func (r *Registry) amend(ctx context.Context, key string, change func(*Parked)) error {
	return retry.While(ctx, jsapi.IsConflict, retry.Every(10*time.Millisecond), func() error {
		var before Parked
		revision, err := r.get(ctx, key, &before)
		after := before
		change(&after)
		if err != nil || revision == 0 || after == before {
			return err
		}
		_, err = r.write(ctx, key, after, jetstream.WithExpectLastSequencePerSubject(revision))
		return err
	})
}

// Await waits for retries to end, and returns the events that are still
// parked. It stops waiting when none has ended for a while, but the retries still happen.
func (r *Registry) Await(ctx context.Context, list []Parked) ([]Parked, error) {
	const poll, timeout = 100 * time.Millisecond, 10 * time.Second
	var left []Parked
	for _, asked := range list {
		var parked Parked
		var revision uint64
		until := time.Now().Add(timeout)
		// Retries run in order, so once one has timed out there is no use in waiting for the rest.
		timedOut := len(left) > 0 && left[len(left)-1].Retrying
		err := retry.Until(ctx, retry.Every(poll), func() (_ bool, err error) {
			revision, err = r.get(ctx, asked.key(), &parked)
			return revision == 0 || !parked.Retrying || timedOut || time.Now().After(until), err
		})
		if err != nil {
			return nil, err
		}
		if revision > 0 {
			left = append(left, parked)
		}
	}
	return left, nil
}

// Discard gives up on parked events.
func (r *Registry) Discard(ctx context.Context, list []Parked) error {
	return r.erase(ctx, lists.Map(list, Parked.key)...)
}

func (r *Registry) park(ctx context.Context, name string, message Message, reason string) error {
	if message.retried {
		return r.amend(ctx, parkedKey(name, message.place), func(p *Parked) {
			p.Reason = reason
			p.ParkedAt = time.Now().UTC()
			p.Retrying = false
		})
	}
	return r.put(ctx, parkedKey(name, message.place), Parked{
		Publisher: name, ID: message.Event.ID, Topic: message.Topic, Pipeline: message.Pipeline, Review: message.Event.Subject,
		Reason: reason, ParkedAt: time.Now().UTC(), Stream: message.place.stream, Sequence: message.place.sequence,
	})
}
