package main

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
)

var engine = aggregate.New(builtin.Policies()...)

// rig is one run's servers, prefix and connections.
type rig struct {
	*options
	dir     string
	address string
	storage consumer.Storage
	js      jetstream.JetStream
	// subscriber has a connection of its own.
	subscriber jetstream.JetStream
	client     *client.Client
	// cleanups run in reverse.
	cleanups []func() error
}

func newRig(o *options) (*rig, error) {
	dir, err := os.MkdirTemp("", "gavel-bench-")
	if err != nil {
		return nil, err
	}
	r := &rig{options: o, dir: dir, address: o.url, storage: consumer.Storage{
		Namespace: events.Namespace("bench-" + strings.ToLower(rand.Text()[:6])), Replicas: o.replicas,
	}}
	if o.url == "" && !o.cluster {
		r.storage.BatchWrites = new(o.sync == "always") // as gavel serve does
	}
	r.onClose(func() error { return os.RemoveAll(dir) })
	return r, nil
}

func (r *rig) onClose(cleanup func() error) { r.cleanups = append(r.cleanups, cleanup) }

func (r *rig) close() (err error) {
	for _, cleanup := range slices.Backward(r.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// setUp creates the streams. It first starts the servers, unless the rig already has an address to connect to.
func (r *rig) setUp(ctx context.Context) error {
	if r.address == "" {
		if err := r.startServers(ctx); err != nil {
			return err
		}
	}
	conn, err := r.connect()
	if err != nil {
		return err
	}
	if r.js, err = jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(2*inFlight), jetstream.WithDefaultTimeout(time.Minute)); err != nil {
		return err
	}
	if r.client, err = client.New(conn, client.Options{Namespace: r.storage.Namespace}); err != nil {
		return err
	}
	listening, err := r.connect()
	if err != nil {
		return err
	}
	if r.subscriber, err = jetstream.New(listening); err != nil {
		return err
	}
	if r.url != "" {
		r.onClose(r.removeStreams)
	}
	// Making a worker records the settings, which must come before any event.
	_, err = consumer.NewWorker(ctx, conn, r.workerConfig())
	return err
}

func (r *rig) connect() (*nats.Conn, error) {
	options := []nats.Option{nats.MaxReconnects(-1), nats.ReconnectWait(20 * time.Millisecond), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})}
	if r.creds != "" {
		options = append(options, nats.UserCredentials(r.creds))
	}
	conn, err := nats.Connect(r.address, options...)
	if err == nil {
		r.onClose(func() error { conn.Close(); return nil })
	}
	return conn, err
}

// removeStreams deletes only what carries this run's own prefix.
func (r *rig) removeStreams() (err error) {
	ns := r.storage.Namespace
	for _, name := range []string{ns.LogStream(), ns.DecisionStream(), ns.NoticeStream(), "KV_" + ns.Bucket(), r.side("RECIPE"), r.side("FLOOR"), "KV_" + r.side("STATE")} {
		if failure := r.js.DeleteStream(context.Background(), name); !errors.Is(failure, jetstream.ErrStreamNotFound) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// side returns the name of a stream that a baseline uses, with this run's prefix.
func (r *rig) side(name string) string {
	return strings.ToUpper(r.storage.Namespace.String()) + "_" + name
}

func (r *rig) workerConfig() consumer.Config {
	return consumer.Config{Storage: r.storage, Engine: engine, Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))}
}

// startWorkers runs the workers in this process. Stop returns once they have stored all their state.
func (r *rig) startWorkers(ctx context.Context) (stop func() error, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var running errgroup.Group
	stop = func() error {
		cancel()
		return running.Wait()
	}
	for range r.workers {
		conn, err := r.connect()
		if err != nil {
			return nil, errors.Join(err, stop())
		}
		worker, err := consumer.NewWorker(ctx, conn, r.workerConfig())
		if err != nil {
			return nil, errors.Join(err, stop())
		}
		running.Go(func() error { return worker.Run(ctx) })
	}
	r.onClose(stop)
	return stop, nil
}

// awaitCount returns once a stream holds this many messages. It fails if the stream stops growing.
func (r *rig) awaitCount(ctx context.Context, name string, count int) error {
	var seen uint64
	grew := time.Now()
	for time.Since(grew) < time.Minute {
		stream, err := r.js.Stream(ctx, name)
		if err != nil {
			return err
		}
		held := stream.CachedInfo().State.Msgs
		if held >= uint64(count) {
			return nil
		}
		if held > seen {
			seen = held
			grew = time.Now()
		}
		time.Sleep(10 * time.Millisecond)
	}
	return errors.New(name + " has not grown for a minute")
}
