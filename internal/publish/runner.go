package publish

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/internal/lib/retry"
)

// Options tune a running publisher. The zero value is ready to use.
type Options struct {
	Logger *slog.Logger
	// FirstRetry, 250 ms by default, doubles with each failure up to LongestRetry, 30 s by default.
	FirstRetry, LongestRetry time.Duration
}

// runner runs one publisher while this process owns it.
type runner struct {
	Publisher
	registry  *Registry
	options   Options
	log       *slog.Logger
	health    *reporter
	telemetry *telemetry
	// turn is locked for a whole delivery with its retries, so that one Retry-After delays the events of every stream.
	turn sync.Mutex
	// lastCommand is the revision of the last command that was carried out. It is guarded by turn.
	lastCommand uint64
}

// Run delivers a registered publisher's events until ctx ends, through any
// outage of the destination or of NATS. One process at a time should run a
// publisher; an overlap can repeat a delivery and loses nothing.
func (r *Registry) Run(ctx context.Context, p Publisher, options Options) {
	options.FirstRetry = cmp.Or(options.FirstRetry, 250*time.Millisecond)
	options.LongestRetry = cmp.Or(options.LongestRetry, 30*time.Second)
	run := &runner{Publisher: p, registry: r, options: options, log: cmp.Or(options.Logger, slog.Default()).With("publisher", p.Name)}
	run.health = newReporter(ctx, r, p.Name)
	run.telemetry = newTelemetry(r, p)
	defer run.telemetry.stop()

	var reporting sync.WaitGroup
	defer reporting.Wait()
	reporting.Go(func() { run.health.run(ctx) })
	for {
		err := run.session(ctx)
		if ctx.Err() != nil {
			return
		}
		run.log.Warn("publisher cannot read its events; trying again", "error", err)
		if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
			if err := r.Register(ctx, p); err != nil {
				run.log.Warn("publisher cannot be registered again", "error", err)
			}
		}
		if retry.Sleep(ctx, time.Second) != nil {
			return
		}
	}
}

// session reads every stream of the publisher, and its retries, until NATS fails.
func (run *runner) session(ctx context.Context) error {
	var readers []*streamReader
	for _, stream := range streams(run.registry.namespace) {
		if len(run.Filter.subjects(run.registry.namespace, stream)) == 0 {
			continue
		}
		consumer, err := run.registry.js.Consumer(ctx, stream, consumerPrefix+run.Name)
		if err != nil {
			return err
		}
		readers = append(readers, &streamReader{runner: run, stream: stream, consumer: consumer})
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range readers {
		if i > 0 {
			s.after = readers[0].stream
		}
		group.Go(func() error { return s.run(ctx) })
	}
	group.Go(func() error { return run.retries(ctx) })
	return group.Wait()
}
