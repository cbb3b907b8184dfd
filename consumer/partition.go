package consumer

import (
	"context"
	"runtime"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/retention"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// drainTimeout bounds the last commit. If that commit is cut off, the next owner only repeats more work.
const drainTimeout = 5 * time.Second

// partition is a worker's state for one partition, from taking it over until giving it up. Only its loop touches it.
type partition struct {
	store.Store
	worker *Worker
	number int
	ledger *aggregate.Ledger
	writer *store.Writer

	// position is the last log sequence applied, logTime when it was stored, and lag how many entries follow it.
	position uint64
	logTime  time.Time
	lag      uint64

	slots    map[aggregate.Key]*slot
	batches  map[aggregate.Key]*slot
	cache    cache
	timers   timers
	commits  commits
	schedule schedule
	outbox   outbox
	sweeper  *retention.Sweeper
	eraser   *eraser
	// removal is the id of the latest retention removal that this owner, or an earlier one, has confirmed.
	removal string

	telemetry *telemetry
}

// chunk is part of the log, parsed.
type chunk struct {
	tasks []*task
	lag   uint64
}

// runPartition runs three concurrent stages, so that none waits for another's round trips. The reader fetches and
// parses entries. The loop applies them, and hands some to runner goroutines. The writer waits for writes to be stored.
func (w *Worker) runPartition(ctx context.Context, number int) error {
	p := &partition{Store: w.store, worker: w, number: number, ledger: w.config.Engine.Ledger(), slots: map[aggregate.Key]*slot{}, batches: map[aggregate.Key]*slot{}}
	p.cache = cache{budget: &w.budget, partitions: w.store.Partitions}
	defer func() { w.budget.used.Add(-p.cache.bytes) }()
	var err error
	p.writer, err = store.NewWriter(w.store.JS.Conn())
	if err != nil {
		return err
	}
	defer p.writer.Close()
	p.telemetry = newTelemetry(w, number)
	defer p.telemetry.stop()
	syncs := make(chan *nats.Msg, 1024)
	sub, err := p.JS.Conn().ChanSubscribe(p.SyncSubject(number), syncs)
	if err != nil {
		return err
	}
	defer func() { _ = sub.Unsubscribe() }()
	erasing, erasures, err := p.listenForErasures()
	if err != nil {
		return err
	}
	defer func() { _ = erasing.Unsubscribe() }()
	if err := p.resume(ctx); err != nil {
		return err
	}
	w.config.Logger.Debug("partition taken", "partition", number, "position", p.position, "open", len(p.slots))

	// The stages keep running for up to drainTimeout after ctx ends, so that they can store their work.
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, stop) })()
	group, live := errgroup.WithContext(draining)
	chunks := make(chan chunk, 2)
	start := p.position + 1
	group.Go(func() error { return p.read(live, start, chunks) })
	group.Go(func() error { return p.writer.Run(live) })
	p.startRunners(live, group)
	p.sweeper = w.newSweeper(number)
	group.Go(func() error {
		p.sweeper.KeepReserve(live)
		return nil
	})
	group.Go(func() error { return p.eraser.run(live, erasures) })
	group.Go(func() error { return p.sweeper.Run(live) })
	group.Go(func() error {
		if err := p.loop(live, ctx.Done(), chunks, syncs); err != nil {
			return err
		}
		return context.Canceled
	})
	return group.Wait()
}

// read runs in its own goroutine, so it uses only those fields of p that never change.
func (p *partition) read(ctx context.Context, start uint64, chunks chan<- chunk) error {
	for read, err := range p.Log.Follow(ctx, p.LogFilter(p.number), start) {
		if err != nil {
			return err
		}
		if err := parallel.Send(ctx, chunks, chunk{tasks: p.parse(read.Entries), lag: read.Pending}); err != nil {
			return err
		}
	}
	return nil
}

// parse parses the entries, on several cores if they are large enough.
func (p *partition) parse(entries []logreader.Entry) []*task {
	const bytesForACore = 64 << 10
	tasks := make([]*task, len(entries))
	bytes := 0
	for _, entry := range entries {
		bytes += len(entry.Body)
	}
	parallel.Each(min(bytes/bytesForACore, runtime.GOMAXPROCS(0), maxCores), len(entries), func(i int) {
		entry := entries[i]
		tasks[i] = &task{in: p.Parse(entry, p.number), receipt: nats.Header(entry.Header).Get(events.ReceiptHeader), bytes: len(entry.Body)}
	})
	return tasks
}

func (p *partition) loop(ctx context.Context, stopping <-chan struct{}, chunks <-chan chunk, syncs <-chan *nats.Msg) error {
	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	maintenance := time.NewTicker(maintenanceInterval)
	defer maintenance.Stop()
	for maintenanceDue := false; ; {
		reading := chunks
		if p.commits.inFlight && p.cache.beyond(pauseReading) {
			reading = nil // nothing can be evicted until the commit is stored
		}
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-stopping:
			return p.drain(ctx)
		case b := <-reading:
			err = p.apply(ctx, b, stopping, chunks)
		case msg := <-syncs:
			p.commits.await(msg)
		case done := <-p.commits.done:
			p.committed(done)
		case <-maintenance.C:
			maintenanceDue = true
		case call := <-p.sweeper.Calls:
			err = call(p)
		case <-alarm.C:
		}
		if err == nil && maintenanceDue && !p.commits.inFlight {
			maintenanceDue = false
			err = p.maintain(ctx)
		}
		if err != nil {
			return err
		}
		untilTick, err := p.tick(ctx)
		if err != nil {
			return err
		}
		untilCommit, err := p.commitIfDue(ctx)
		if err != nil {
			return err
		}
		alarm.Reset(min(untilTick, untilCommit))
	}
}

// admit loads the reviews and batches that a chunk needs, and schedules its tasks. Nothing is evicted until they are all applied.
func (p *partition) admit(ctx context.Context, b chunk) error {
	inputs := lists.Map(b.tasks, func(t *task) *aggregate.Input { return t.in })
	if err := p.sweeper.Guard(ctx, inputs); err != nil {
		return err
	}
	if err := p.load(ctx, lists.FlatMap(inputs, (*aggregate.Input).Keys)); err != nil {
		return err
	}
	if err := p.loadBatches(ctx, inputs); err != nil {
		return err
	}
	if len(inputs) > 0 {
		last := inputs[len(inputs)-1]
		p.position = last.Sequence
		p.logTime = last.Time
	}
	p.lag = b.lag
	p.schedule.backlog = len(inputs) >= backlogInputs
	return p.offerAll(ctx, b.tasks)
}

// applied sends a task's outputs and its receipt, and notes what it has changed.
func (p *partition) applied(ctx context.Context, t *task) error {
	if t.err != nil {
		return t.err
	}
	if err := p.emit(ctx, t); err != nil {
		return err
	}
	for _, review := range t.result.Changed {
		p.changed(review)
	}
	for _, changed := range t.result.Batches {
		p.batchChanged(changed)
	}
	if err := p.discardErased(ctx, t.in); err != nil {
		return err
	}
	p.tickRead(t.in)
	p.commits.applied++
	p.commits.touch()
	p.telemetry.applied(ctx, t.in, t.result.Receipt)
	return p.answer(ctx, t.in, t.receipt, &t.result)
}
