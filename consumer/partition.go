package consumer

import (
	"context"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/retention"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
)

// drainTimeout bounds the last commit. Without it, a successor only repeats more work.
const drainTimeout = 5 * time.Second

// partition is a worker's state for one partition, from taking it over until giving it up. Only its loop touches it.
type partition struct {
	store.Store
	worker *Worker
	number int
	ledger *aggregate.Ledger
	writer *store.Writer

	// position is the last log sequence applied, logTime when it was stored, and lag how much is behind it.
	position uint64
	logTime  time.Time
	lag      uint64

	slots   map[aggregate.Key]*slot
	batches map[aggregate.Key]*slot
	cache   cache
	timers  timers
	commits commits
	sweeper *retention.Sweeper
	// removal names the latest removal that this owner, or an earlier one, has confirmed.
	removal string

	telemetry *telemetry
}

// chunk is part of the log, parsed.
type chunk struct {
	inputs []*aggregate.Input
	// receipts has the token that each input's sender gave, if any.
	receipts []string
	lag      uint64
}

// runPartition runs three stages, so that none waits on another's round trips:
// one reads and parses, the loop applies, and the writer waits for what must be stored.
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
	if err := p.resume(ctx); err != nil {
		return err
	}
	w.config.Logger.Debug("partition taken", "partition", number, "position", p.position, "open", len(p.slots))

	// The stages outlive ctx by long enough to store what has been done.
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, stop) })()
	group, live := errgroup.WithContext(draining)
	chunks := make(chan chunk, 2)
	start := p.position + 1
	group.Go(func() error { return p.read(live, start, chunks) })
	group.Go(func() error { return p.writer.Run(live) })
	p.sweeper = w.newSweeper(number)
	if number == 0 {
		group.Go(func() error {
			p.sweeper.KeepReserve(live)
			return nil
		})
	}
	group.Go(func() error { return p.sweeper.Run(live) })
	group.Go(func() error {
		if err := p.loop(live, ctx.Done(), chunks, syncs); err != nil {
			return err
		}
		return context.Canceled
	})
	return group.Wait()
}

// read runs beside the loop, so it uses only fields that never change.
func (p *partition) read(ctx context.Context, start uint64, chunks chan<- chunk) error {
	for read, err := range p.Log.Follow(ctx, p.LogFilter(p.number), start) {
		if err != nil {
			return err
		}
		b := chunk{inputs: make([]*aggregate.Input, len(read.Entries)), receipts: make([]string, len(read.Entries)), lag: read.Pending}
		for i, entry := range read.Entries {
			b.inputs[i] = p.Parse(entry, p.number)
			b.receipts[i] = nats.Header(entry.Header).Get(events.ReceiptHeader)
		}
		select {
		case chunks <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (p *partition) loop(ctx context.Context, stopping <-chan struct{}, chunks <-chan chunk, syncs <-chan *nats.Msg) error {
	alarm := time.NewTimer(time.Hour)
	defer alarm.Stop()
	chores := time.NewTicker(choreInterval)
	defer chores.Stop()
	for choresDue := false; ; {
		reading := chunks
		if p.commits.inFlight && p.cache.beyond(overflowing) {
			reading = nil // nothing can be shed until the commit is stored
		}
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-stopping:
			return p.drain(ctx)
		case b := <-reading:
			err = p.apply(ctx, b)
		case msg := <-syncs:
			p.commits.await(msg)
		case done := <-p.commits.done:
			p.committed(done)
		case <-chores.C:
			choresDue = true
		case call := <-p.sweeper.Calls:
			err = call(p)
		case <-alarm.C:
		}
		if err == nil && choresDue && !p.commits.inFlight {
			choresDue = false
			err = p.doChores(ctx)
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

func (p *partition) apply(ctx context.Context, b chunk) error {
	if err := p.sweeper.Guard(ctx, b.inputs); err != nil {
		return err
	}
	keys := make([]aggregate.Key, 0, len(b.inputs))
	for _, in := range b.inputs {
		keys = append(keys, in.Keys()...)
	}
	if err := p.load(ctx, keys); err != nil {
		return err
	}
	if err := p.loadBatches(ctx, b.inputs); err != nil {
		return err
	}
	for i, in := range b.inputs {
		result, err := p.ledger.Apply(in)
		if err != nil {
			return err
		}
		p.position = in.Sequence
		p.logTime = in.Time
		for _, output := range result.Outputs {
			if err := p.emit(ctx, output); err != nil {
				return err
			}
		}
		for _, review := range result.Changed {
			p.changed(review)
		}
		for _, changed := range result.Batches {
			p.batchChanged(changed)
		}
		if err := p.answer(ctx, in, b.receipts[i], &result); err != nil {
			return err
		}
		p.telemetry.applied(ctx, in, result.Receipt)
	}
	if len(b.inputs) > 0 {
		p.commits.touch()
	}
	p.lag = b.lag
	p.worker.report(p.number, progress{running: true, open: len(p.timers), lag: p.lag})
	return nil
}
