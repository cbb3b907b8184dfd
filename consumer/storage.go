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
	// BatchWrites sets allow_atomic on the streams, so that a burst of writes shares a few fsyncs. It speeds up a single server
	// that syncs every write, and slows any other setup. Nil keeps the streams' current setting, or means off for new ones.
	BatchWrites *bool
	// These limit the size of each stream. Zero keeps the current limit. A new stream then has no limit, or gets a
	// share of the account's storage if the account requires a limit.
	LogBytes, DecisionBytes, NoticeBytes, BucketBytes int64
}

// UseDomain selects a JetStream domain for the workers, readers and clients that are later made on this connection. A
// connection to a leaf node needs it.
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
	// Needed returns the lowest sequence in the decision or notice stream that is yet to be delivered. Retention
	// removes only messages below it. If Needed is nil, retention does not wait for delivery.
	Needed func(ctx context.Context, stream string) (uint64, error)
}
