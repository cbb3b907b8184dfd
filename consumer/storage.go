package consumer

import (
	"context"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

// ErrNotSetUp means that no worker has ever run with this NATS account and prefix.
var ErrNotSetUp = store.ErrNotSetUp

// Storage describes the streams and the bucket.
type Storage struct {
	Namespace events.Namespace
	// Partitions is fixed when the log is made. Zero means what the log has, or 4 for a new one.
	Partitions int
	// Replicas is how many servers keep each stream. Zero means what it has, or 1 for a new one.
	Replicas int
	// BatchWrites sets allow_atomic on the streams, so that a burst of writes shares a few fsyncs. It helps
	// on one server that syncs every write, and slows any other. Nil means what the streams have, or off for new ones.
	BatchWrites *bool
	// These are the most that each stream may hold. Zero means what it has. A new one then
	// has no limit, or a share of the account's storage if the account demands a limit.
	LogBytes, DecisionBytes, NoticeBytes, BucketBytes int64
}

// UseDomain has the workers, readers and clients that are made on a connection from now on
// use the streams of a JetStream domain. A connection to a leaf node needs it.
func UseDomain(conn *nats.Conn, domain string) error { return jsapi.SetDomain(conn, domain) }

// Provision creates whichever streams are missing, and checks the others. NewWorker does it too.
func Provision(ctx context.Context, conn *nats.Conn, storage Storage) error {
	js, err := jsapi.New(conn)
	if err != nil {
		return err
	}
	_, err = store.Config(storage).SetUp(ctx, js, slog.New(slog.DiscardHandler))
	return err
}

// Retention removes finished reviews. The zero value removes nothing,
// except in a pipeline that has a retention of its own.
//
// Related reviews are removed together: attempts that supersede one another, and a batch with its reviews. They go
// once all of them are finished and nothing about them has been stored for After. Their ids can then be used again.
type Retention struct {
	After time.Duration
	// Needed returns the lowest sequence of the decisions or the notices that is
	// yet to be delivered. What is below it may go. If it is nil, all may.
	Needed func(ctx context.Context, stream string) (uint64, error)
}
