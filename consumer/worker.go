package consumer

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/membership"
)

// Config is what a Worker needs.
type Config struct {
	Storage
	// Engine has the policies. New reviews get only the policies, and the versions of them, that every live worker has.
	Engine *aggregate.Engine
	// Pipelines replace the settings that the log has, for reviews that open from now on.
	// If there are none and another worker is running, the log's settings stay in force.
	Pipelines map[string]aggregate.Pipeline
	// SigningKey, if set, signs each decision, closed event, amendment and batch summary, in the header Gavel-Signature.
	SigningKey ed25519.PrivateKey
	// Retention should be the same for every worker on one log.
	Retention Retention
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// Worker decides the reviews of its share of the partitions.
type Worker struct {
	config   Config
	store    store
	crew     membership.Crew
	settings *settingsKeeper
	stopped  chan struct{}
	budget   budget

	mu       sync.Mutex
	progress map[int]progress
	fail     context.CancelCauseFunc
}

// progress is how a partition that this worker owns is doing.
type progress struct {
	running bool
	err     error // why it last stopped
	open    int
	lag     uint64
}

// NewWorker provisions the streams and records changed settings in the log.
// Events sent from then on are kept until a worker runs.
//
// The connection should reconnect without limit: see nats.MaxReconnects.
func NewWorker(ctx context.Context, conn *nats.Conn, config Config) (*Worker, error) {
	if config.Engine == nil {
		return nil, errors.New("consumer: Config.Engine is nil; use aggregate.New(builtin.Policies()...)")
	}
	if err := checkPipelines(config.Engine, config.Pipelines); err != nil {
		return nil, err
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	l, err := config.setUp(ctx, js)
	if err != nil {
		return nil, err
	}
	if err := checkPermissions(ctx, conn, l); err != nil {
		return nil, err
	}
	w := &Worker{config: config, store: newStore(js, l), progress: map[int]progress{}, stopped: make(chan struct{}), budget: budget{bytes: defaultBudget}}
	w.crew = membership.Crew{Conn: conn, Subject: l.crewSubject(), Work: w.own, Logger: config.Logger}
	for partition := range l.partitions + 1 {
		w.crew.Tasks = append(w.crew.Tasks, fmt.Sprintf("%03d", partition))
	}
	if w.crew.Abilities, err = json.Marshal(config.Engine.Rulebook(nil)); err != nil {
		return nil, err
	}
	w.settings = &settingsKeeper{store: w.store, latest: config.Engine.Rulebook(nil), pipelines: config.Pipelines, members: &w.crew, logger: config.Logger}
	return w, w.settings.start(ctx)
}

// Run works until ctx ends, then stores its progress and returns nil. It rides
// out any outage, and fails only on a log that it cannot read: aggregate.ErrUnsupported.
func (w *Worker) Run(ctx context.Context) error {
	ctx, w.fail = context.WithCancelCause(ctx)
	defer w.fail(nil)
	defer close(w.stopped)
	var keeping sync.WaitGroup
	keeping.Go(func() { w.fail(w.settings.run(ctx)) })
	err := w.crew.Run(ctx)
	w.fail(err)
	keeping.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, aggregate.ErrUnsupported) {
		return cause
	}
	return err
}

// Ready returns nil while the worker is processing every partition that is its own, or else why it is not.
func (w *Worker) Ready() error {
	if !w.store.js.Conn().IsConnected() {
		return errors.New("not connected to NATS")
	}
	tasks, known := w.crew.Assigned()
	if !known {
		return errors.New("looking for other workers")
	}
	if w.settings.undecided.Load() {
		return errors.New("checking whether every worker has the latest rules")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, task := range tasks {
		partition, _ := strconv.Atoi(task)
		if p := w.progress[partition]; !p.running {
			return fmt.Errorf("partition %d: %w", partition, cmp.Or(p.err, errors.New("starting")))
		}
	}
	return nil
}

// WaitReady returns once Ready would return nil. It fails if ctx ends or Run returns first.
func (w *Worker) WaitReady(ctx context.Context) error {
	poll := time.NewTicker(2 * time.Millisecond)
	defer poll.Stop()
	for {
		why := w.Ready()
		if why == nil {
			return nil
		}
		select {
		case <-poll.C:
		case <-w.stopped:
			return fmt.Errorf("the worker stopped before it was ready: %w", why)
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ctx.Err(), why)
		}
	}
}

// own runs one partition until it fails or is handed over.
func (w *Worker) own(ctx context.Context, task string) error {
	number, err := strconv.Atoi(task)
	if err != nil {
		return err
	}
	err = w.runPartition(ctx, number)
	w.report(number, progress{err: err})
	if errors.Is(err, aggregate.ErrUnsupported) {
		w.fail(err)
	} else if ctx.Err() == nil {
		// The cause may be a lost bucket. If this fails, the next attempt says why.
		_, _ = w.config.provision(ctx, w.store.js)
	}
	return err
}

func (w *Worker) report(partition int, p progress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.progress[partition] = p
}
