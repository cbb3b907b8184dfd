// Package store is gavel's storage on JetStream: the streams' layout, the values in the
// bucket, and the safe order in which to write and remove them. It keeps no state.
package store

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// Store reads records from the bucket, and the entries behind them from the log.
type Store struct {
	Layout
	JS                              jetstream.JetStream
	Log, Decisions, Notices, Bucket *logreader.Stream
	// Key, if set, signs tombstones, their notices and retention's accounts.
	Key ed25519.PrivateKey

	// reads is a semaphore that limits concurrent requests for log entries to readsAtOnce.
	reads chan struct{}
}

// New returns a store without checking that it exists.
func New(js jetstream.JetStream, l Layout) Store {
	return Store{
		Layout: l, JS: js, Log: logreader.Open(js, l.NS.LogStream()), Bucket: logreader.Open(js, l.BucketStream()),
		Decisions: logreader.Open(js, l.NS.DecisionStream()), Notices: logreader.Open(js, l.NS.NoticeStream()), reads: make(chan struct{}, readsAtOnce),
	}
}

// Record returns a review's record, whose revision is 0 if there is none.
// A stale "none" would reopen a finished review, so only the leader is asked.
func (s Store) Record(ctx context.Context, key aggregate.Key) (Record, error) {
	entry, err := s.Bucket.Last(ctx, s.RecordSubject(key))
	if err != nil {
		return Record{}, logreader.IgnoreNotFound(err)
	}
	return ReadRecord(entry)
}

// BatchRecord is like Record for a batch.
func (s Store) BatchRecord(ctx context.Context, key aggregate.Key) (BatchRecord, error) {
	entry, err := s.Bucket.Last(ctx, s.BatchSubject(key))
	if err != nil {
		return BatchRecord{}, logreader.IgnoreNotFound(err)
	}
	return ReadBatchRecord(entry)
}

// Checkpoint returns a partition's checkpoint. If there is none, or after an error, the result points to the start of the log.
func (s Store) Checkpoint(ctx context.Context, partition int) (Checkpoint, error) {
	entry, err := s.Bucket.Last(ctx, s.CheckpointSubject(partition))
	if err != nil {
		return Checkpoint{Format: Format}, logreader.IgnoreNotFound(err)
	}
	c := Checkpoint{Revision: entry.Sequence}
	if err := readValue(entry, &c, &c.Format, usageFormat); err != nil {
		return Checkpoint{Format: Format}, err
	}
	return c, nil
}

// Parse parses an entry of a partition. If it is a stray tick for another partition's review, its body is ignored.
// Otherwise two owners would decide that review, each from its own part of the log.
func (s Store) Parse(entry logreader.Entry, partition int) *aggregate.Input {
	in := aggregate.Read(aggregate.Entry(entry))
	if in.Sender == "" && in.Key.Review+in.Batch != "" && s.PartitionOf(in.Key.Pipeline) != partition {
		entry.Body = nil
		return aggregate.Read(aggregate.Entry(entry))
	}
	return in
}

// callsAtOnce is how many round trips FetchAll and DoAll overlap.
const callsAtOnce = 64

// FetchAll calls fetch for many keys at once.
func FetchAll[K, V any](ctx context.Context, keys []K, fetch func(context.Context, K) (V, error)) ([]V, error) {
	return parallel.Map(ctx, callsAtOnce, keys, fetch)
}

// DoAll is like FetchAll for calls that return no value.
func DoAll[K any](ctx context.Context, keys []K, do func(context.Context, K) error) error {
	return parallel.Do(ctx, callsAtOnce, keys, do)
}

// Info returns a stream's configuration and state, and the time on its leader's clock.
func (s Store) Info(ctx context.Context, stream *logreader.Stream) (info jetstream.StreamInfo, err error) {
	err = s.manage(ctx, stream, "read the stream "+stream.Name(), func(found jetstream.Stream) error {
		info = *found.CachedInfo()
		return nil
	})
	return info, err
}

// manage calls work with nats.go's handle on a stream. An error says which action failed, and why.
func (s Store) manage(ctx context.Context, stream *logreader.Stream, action string, work func(jetstream.Stream) error) error {
	denials := denial.Watch(s.JS.Conn())
	found, err := s.JS.Stream(ctx, stream.Name())
	if err == nil {
		err = work(found)
	}
	return Explain(action, denials.Explain(err))
}

// Now returns the time of the server that leads the log, which is the clock that stamps its entries.
func (s Store) Now(ctx context.Context) (time.Time, error) {
	info, err := s.Info(ctx, s.Log)
	return info.TimeStamp, err
}

// Explain adds the action to a JetStream call's error, and says what is missing if it can. It returns nil for nil.
func Explain(action string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled):
		return fmt.Errorf("cannot %s: JetStream is off on the NATS server; start it with --jetstream, or behind a leaf node check --js-domain (%w)", action, err)
	case errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("cannot %s: JetStream is off for this NATS account; give the account `jetstream: enabled`, or behind a leaf node check --js-domain (%w)", action, err)
	case errors.Is(err, nats.ErrPermissionViolation):
		return fmt.Errorf("cannot %s: permission denied; use a credential that allows it (%w)", action, err)
	default:
		return fmt.Errorf("cannot %s: %w", action, err)
	}
}
