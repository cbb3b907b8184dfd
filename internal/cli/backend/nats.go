package backend

import (
	"context"
	"os"
	"sync"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/scorecard"
)

// NATS is the Backend on a NATS connection.
type NATS struct {
	*client.Client
	// Admin also gives Conn and Namespace.
	consumer.Admin
	engine *aggregate.Engine

	mu     sync.Mutex
	reader *consumer.Reader
}

// NewNATS returns the backend on a connection, which the caller must close.
func NewNATS(conn *nats.Conn, ns events.Namespace, engine *aggregate.Engine) (*NATS, error) {
	c, err := client.New(conn, client.Options{Namespace: ns, Source: source})
	if err != nil {
		return nil, err
	}
	return &NATS{Client: c, Admin: consumer.Admin{Conn: conn, Namespace: ns, By: os.Getenv("USER")}, engine: engine}, nil
}

// Reader returns the consumer.Reader. It is created on first use, because creating it fails for a credential without the role auditor.
func (n *NATS) Reader(ctx context.Context) (_ *consumer.Reader, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.reader == nil {
		n.reader, err = consumer.NewReader(ctx, n.Conn, n.Namespace, n.engine)
	}
	return n.reader, err
}

func read[T any](ctx context.Context, n *NATS, get func(*consumer.Reader) (T, error)) (none T, _ error) {
	reader, err := n.Reader(ctx)
	if err != nil {
		return none, err
	}
	return get(reader)
}

// Show implements Backend.
func (n *NATS) Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	return read(ctx, n, func(r *consumer.Reader) (*aggregate.Status, error) { return r.Show(ctx, pipeline, review) })
}

// List implements Backend.
func (n *NATS) List(ctx context.Context, query consumer.Query) (consumer.Page, error) {
	return read(ctx, n, func(r *consumer.Reader) (consumer.Page, error) { return r.List(ctx, query) })
}

// Batch implements Backend.
func (n *NATS) Batch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	return read(ctx, n, func(r *consumer.Reader) (*events.Batch, error) { return r.Batch(ctx, pipeline, batch) })
}

// ListBatches implements Backend.
func (n *NATS) ListBatches(ctx context.Context, pipeline string) ([]*events.Batch, error) {
	return read(ctx, n, func(r *consumer.Reader) ([]*events.Batch, error) { return r.Batches(ctx, pipeline) })
}

// Pipeline implements Backend.
func (n *NATS) Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error) {
	return read(ctx, n, func(r *consumer.Reader) (aggregate.Pipeline, error) { return r.Pipeline(ctx, name) })
}

// Histories implements Backend.
func (n *NATS) Histories(ctx context.Context, selection scorecard.Selection) ([]scorecard.History, error) {
	return read(ctx, n, func(r *consumer.Reader) ([]scorecard.History, error) {
		return scorecard.FromLog(ctx, r, selection)
	})
}

// Audit implements Backend.
func (n *NATS) Audit(ctx context.Context, selection audit.Selection) (audit.Source, func(), error) {
	live, err := audit.OpenLive(ctx, n.Conn, n.Namespace, selection)
	if err != nil {
		return nil, nil, err
	}
	return live, live.Close, nil
}
