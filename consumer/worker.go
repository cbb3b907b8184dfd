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

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/retention"
	"github.com/gavel/gavel/consumer/internal/settings"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/gateway"
	"github.com/gavel/gavel/internal/broker/jsapi"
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
	// SigningKey, if set, signs each decision, closed event, amendment, batch summary, tombstone and retention count, in the header Gavel-Signature.
	SigningKey ed25519.PrivateKey
	// Retention should be the same for every worker on one log.
	Retention Retention
	// Erased, if set, removes the program's own copies of erased reviews. It is called until it succeeds, before the erasure is announced.
	Erased func(ctx context.Context, pipeline string, reviews []string) error
	// Logger defaults to slog.Default.
	Logger *slog.Logger
}

// Worker decides the reviews of its share of the partitions.
type Worker struct {
	config   Config
	store    store.Store
	members  membership.Group
	settings *settings.Keeper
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
	js, err := jsapi.New(conn)
	if err != nil {
		return nil, err
	}
	l, err := store.Config(config.Storage).SetUp(ctx, js, config.Logger)
	if err != nil {
		return nil, err
	}
	if err := store.CheckPermissions(ctx, js, l); err != nil {
		return nil, err
	}
	w := &Worker{config: config, store: store.New(js, l), progress: map[int]progress{}, stopped: make(chan struct{}), budget: budget{bytes: defaultBudget}}
	w.store.Key = config.SigningKey
	w.members = membership.Group{Conn: conn, Subject: l.MembersSubject(), Work: w.own, Logger: config.Logger}
	for partition := range l.Partitions + 1 {
		w.members.Tasks = append(w.members.Tasks, fmt.Sprintf("%03d", partition))
	}
	w.settings = &settings.Keeper{Store: w.store, Latest: config.Engine.Rulebook(nil), Pipelines: config.Pipelines, Members: &w.members, Logger: config.Logger}
	w.members.Abilities, err = json.Marshal(w.settings.Latest)
	if err != nil {
		return nil, err
	}
	return w, w.settings.Start(ctx)
}

// Run works until ctx ends, then stores its progress and returns nil. It waits
// through any outage, and fails only on a log that it cannot read: aggregate.ErrUnsupported.
func (w *Worker) Run(ctx context.Context) error {
	ctx, w.fail = context.WithCancelCause(ctx)
	defer w.fail(nil)
	defer close(w.stopped)
	readers, err := gateway.Start(w.store.JS, w.config.Namespace, w.config.Logger)
	if err != nil {
		return err
	}
	defer readers.Stop()
	var keeping sync.WaitGroup
	keeping.Go(func() { w.fail(w.settings.Run(ctx)) })
	stopAdmin, err := w.serveAdmin(ctx)
	if err == nil {
		err = w.members.Run(ctx)
		stopAdmin()
	}
	w.fail(err)
	keeping.Wait()
	if cause := context.Cause(ctx); errors.Is(cause, aggregate.ErrUnsupported) {
		return cause
	}
	return err
}

// SetPipelines replaces Config.Pipelines while the worker runs. A pipeline that an Admin has set stays, unless the new map names it too.
func (w *Worker) SetPipelines(ctx context.Context, pipelines map[string]aggregate.Pipeline) error {
	if err := checkPipelines(w.config.Engine, pipelines); err != nil {
		return err
	}
	return w.settings.Reload(ctx, pipelines)
}

// Ready returns nil while the worker is processing every partition that is its own, or else why it is not.
func (w *Worker) Ready() error {
	if !w.store.JS.Conn().IsConnected() {
		return errors.New("not connected to NATS")
	}
	tasks, known := w.members.Assigned()
	if !known {
		return errors.New("looking for other workers")
	}
	if err := w.settings.Ready(); err != nil {
		return err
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
	for {
		why := w.Ready()
		if why == nil {
			return nil
		}
		select {
		case <-time.After(2 * time.Millisecond):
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
	switch {
	case errors.Is(err, aggregate.ErrUnsupported):
		w.fail(err)
	case jsapi.IsFull(err):
		err = errors.Join(err, w.newSweeper(number).Rescue(ctx))
	case ctx.Err() == nil:
		// The bucket may have been lost, so recreate what is missing. If that fails, the next attempt at the partition reports why.
		_, _ = store.Config(w.config.Storage).Provision(ctx, w.store.JS)
	}
	return err
}

func (w *Worker) newSweeper(partition int) *retention.Sweeper {
	return &retention.Sweeper{
		Store: w.store, Partition: partition, After: w.config.Retention.After, Needed: w.config.Retention.Needed,
		Logger: w.config.Logger.With("partition", partition), Calls: make(chan func(retention.Owner) error),
	}
}

func (w *Worker) report(partition int, p progress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.progress[partition] = p
}

func checkPipelines(engine *aggregate.Engine, pipelines map[string]aggregate.Pipeline) error {
	for name, pipeline := range pipelines {
		if err := errors.Join(events.CheckPipeline(name), engine.Check(pipeline)); err != nil {
			return fmt.Errorf("pipeline %s: %w", name, err)
		}
	}
	return nil
}
