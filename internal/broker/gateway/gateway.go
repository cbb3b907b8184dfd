// Package gateway gives each reader its own consumer names on gavel's streams.
//
// NATS permissions match whole subject tokens, and a consumer's name is one token that its maker chooses.
// So no permission can tell one reader's consumers from another's. Instead, a reader's account sends its
// consumer calls here. The gateway checks the filter, puts the reader's name into the consumer's name, and
// passes the call on. JetStream delivers straight to the reader, from the one copy of each event.
//
// The gateway has no list of users and stores nothing, so any worker can take any call.
package gateway

import (
	"context"
	"hash/maphash"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

const (
	// Each reader has queues of its own, so one that floods the gateway loses only its own calls.
	// The calls about one consumer share a queue, which keeps them in order.
	queuesPerReader = 16
	maxQueuedBytes  = 4 << 20
	callTimeout     = 5 * time.Second
)

type queueKey struct {
	reader string
	number uint64
}

type queue struct {
	calls []*call
	bytes int
}

// Gateway answers readers' calls on one connection.
type Gateway struct {
	conn     *nats.Conn
	api      string
	ns       events.Namespace
	logger   *slog.Logger
	seed     maphash.Seed
	allowed  recent
	incoming *nats.Subscription
	working  sync.WaitGroup

	mu      sync.Mutex
	queues  map[queueKey]*queue
	stopped bool
}

// Start answers calls until Stop. The connection must be in the account that has the streams.
func Start(js jetstream.JetStream, ns events.Namespace, logger *slog.Logger) (*Gateway, error) {
	g := &Gateway{conn: js.Conn(), api: jsapi.Prefix(js), ns: ns, logger: logger, seed: maphash.MakeSeed(), queues: map[queueKey]*queue{}}
	var err error
	g.incoming, err = g.conn.QueueSubscribe(ns.String()+".reader.>", "gateway", g.enqueue)
	return g, err
}

// Stop leaves new calls to the other workers, and briefly waits to answer the calls that have already arrived.
func (g *Gateway) Stop() {
	drained := g.incoming.StatusChanged(nats.SubscriptionClosed)
	if g.conn.IsConnected() && g.incoming.Drain() == nil {
		select {
		case <-drained:
		case <-time.After(time.Second):
		}
	}
	_ = g.incoming.Unsubscribe() // It fails if the drain has finished.
	g.mu.Lock()
	g.stopped = true
	g.mu.Unlock()
	g.working.Wait()
}

func (g *Gateway) enqueue(msg *nats.Msg) {
	c := parseCall(g.ns, msg)
	if c == nil {
		return
	}
	key := queueKey{c.reader.Name, maphash.String(g.seed, GivenName(c.consumer)) % queuesPerReader}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stopped {
		return
	}
	q := g.queues[key]
	if q == nil {
		q = &queue{}
		g.queues[key] = q
		g.working.Go(func() { g.work(key) })
	}
	if q.bytes+c.size <= maxQueuedBytes {
		q.calls = append(q.calls, c)
		q.bytes += c.size
	}
}

// work answers a queue's calls until it is empty.
func (g *Gateway) work(key queueKey) {
	for c := g.dequeue(key); c != nil; c = g.dequeue(key) {
		ctx, cancel := context.WithDeadline(context.Background(), c.received.Add(callTimeout))
		if err := g.answer(ctx, c); err != nil {
			g.logger.Debug("a reader's call failed", "reader", c.reader.Name, "call", c.verb, "error", err)
		}
		cancel()
	}
}

func (g *Gateway) dequeue(key queueKey) *call {
	g.mu.Lock()
	defer g.mu.Unlock()
	q := g.queues[key]
	if len(q.calls) == 0 {
		delete(g.queues, key)
		return nil
	}
	c := q.calls[0]
	q.calls = q.calls[1:]
	q.bytes -= c.size
	return c
}
