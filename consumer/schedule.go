package consumer

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/lib/parallel"
)

const (
	// A chunk with at least this many inputs counts as a backlog, and its rulings are spread over several cores.
	backlogInputs = 64
	// maxCores limits how many cores a partition uses for ordinary rulings. Parsing may use as many more.
	maxCores    = 16
	queuedTasks = 512
	// While a heavy task runs, the partition reads on but cannot commit. These three limit how far it reads ahead.
	maxParkedInputs   = 4096
	maxUnappliedBytes = 16 << 20
	maxReadAhead      = 5 * time.Second
)

// task is one input on its way through the ledger.
type task struct {
	in *aggregate.Input
	// receipt is the token that the input's sender gave, if any.
	receipt string
	bytes   int

	// The next three are for a task that is handed to a runner goroutine.
	fork   *aggregate.Ledger
	claims []aggregate.Claim
	heavy  bool

	result aggregate.Result
	// messages are the result's outputs, encoded.
	messages []*nats.Msg
	err      error
}

// schedule lets inputs that share no state overtake one another, so that a large review does not hold
// up its neighbours and one pipeline can use several cores. Those that share state keep the log's order.
type schedule struct {
	// queues feed the runner goroutines. There is one for each Effort, so that no task waits behind a much larger one.
	queues map[aggregate.Effort]chan *task
	done   chan *task
	// backlog says that the latest chunk had at least backlogInputs inputs.
	backlog bool
	// running counts the tasks that runners have been given. held has the claims of those tasks.
	running, runningHeavy int
	runningBytes          int
	held                  map[aggregate.Claim]bool
	// parked are the tasks that wait for an earlier one, in log order. wanted has the claims of those tasks.
	parked      []*task
	parkedBytes int
	wanted      map[aggregate.Claim]bool
	// rulebookParked says that a rulebook is among the parked tasks. Every later input waits for it.
	rulebookParked bool
}

// startRunners starts the runners: goroutines that apply tasks concurrently with the loop.
func (p *partition) startRunners(ctx context.Context, group *errgroup.Group) {
	p.schedule = schedule{
		queues: map[aggregate.Effort]chan *task{}, done: make(chan *task, queuedTasks),
		held: map[aggregate.Claim]bool{}, wanted: map[aggregate.Claim]bool{},
	}
	for effort, runners := range map[aggregate.Effort]int{aggregate.Moderate: min(runtime.GOMAXPROCS(0), maxCores), aggregate.Heavy: 2, aggregate.Huge: 1} {
		queue := make(chan *task, queuedTasks)
		p.schedule.queues[effort] = queue
		for range runners {
			group.Go(func() error { return p.runTasks(ctx, queue) })
		}
	}
}

func (p *partition) runTasks(ctx context.Context, queue <-chan *task) error {
	for {
		t, err := parallel.Receive(ctx, queue)
		if err != nil {
			return err
		}
		p.run(ctx, t, t.fork)
		if err := parallel.Send(ctx, p.schedule.done, t); err != nil {
			return err
		}
	}
}

// run applies a task and encodes its outputs. Runners call it too, so it uses only those fields of p that never change.
func (p *partition) run(ctx context.Context, t *task, ledger *aggregate.Ledger) {
	t.result, t.err = ledger.Apply(t.in)
	if t.err == nil {
		t.messages, t.err = p.encode(ctx, t.result.Outputs)
	}
}

// apply applies a chunk and sends its outputs. While a heavy task runs, it also takes later chunks and sends ticks. It
// returns only when every task is done, so the rest of the loop can rely on all entries up to p.position being applied.
func (p *partition) apply(ctx context.Context, first chunk, stopping <-chan struct{}, chunks <-chan chunk) error {
	s := &p.schedule
	began := time.Now()
	err := p.admit(ctx, first)
	for err == nil && s.running > 0 {
		var reading <-chan chunk
		var alarm <-chan time.Time
		if s.runningHeavy > 0 && p.mayReadAhead(began, stopping) {
			untilTick, err := p.tick(ctx)
			if err != nil {
				return err
			}
			reading = chunks
			alarm = time.After(untilTick)
		}
		select {
		case t := <-s.done:
			err = p.collect(ctx, t)
		case next := <-reading:
			err = p.admit(ctx, next)
		case <-alarm:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	p.worker.report(p.number, progress{running: true, open: len(p.timers), lag: p.lag})
	return err
}

func (p *partition) mayReadAhead(began time.Time, stopping <-chan struct{}) bool {
	select {
	case <-stopping:
		return false
	default:
		return p.schedule.hasRoom() && time.Since(began) < maxReadAhead && !p.cache.beyond(pauseReading)
	}
}

// hasRoom reports whether more input may be read. It counts unapplied tasks, because the cache's budget covers only applied ones.
func (s *schedule) hasRoom() bool {
	return len(s.parked) < maxParkedInputs && s.parkedBytes+s.runningBytes < maxUnappliedBytes
}

// offer applies a task now, hands it to a runner, or parks it until later. Tasks must be offered in log order.
func (p *partition) offer(ctx context.Context, t *task) error {
	s := &p.schedule
	t.claims = p.ledger.Claims(t.in)
	s.rulebookParked = s.rulebookParked || t.in.IsRulebook() && len(s.parked) > 0
	if s.rulebookParked || slices.ContainsFunc(t.claims, func(c aggregate.Claim) bool { return s.held[c] || s.wanted[c] }) {
		s.park(t)
		return nil
	}
	effort := p.ledger.Effort(t.in)
	queue := s.queues[effort]
	queueHasRoom := len(queue) < cap(queue)
	t.heavy = effort >= aggregate.Heavy
	switch {
	case queueHasRoom && (t.heavy || s.backlog):
		s.start(t, p.ledger, queue)
	case t.heavy:
		s.park(t)
	default:
		p.run(ctx, t, p.ledger)
		return p.applied(ctx, t)
	}
	return nil
}

func (s *schedule) park(t *task) {
	s.parked = append(s.parked, t)
	s.parkedBytes += t.bytes
	for _, claim := range t.claims {
		s.wanted[claim] = true
	}
}

func (s *schedule) start(t *task, ledger *aggregate.Ledger, queue chan<- *task) {
	t.fork = ledger.Fork(t.in)
	for _, claim := range t.claims {
		s.held[claim] = true
	}
	s.running++
	s.runningBytes += t.bytes
	if t.heavy {
		s.runningHeavy++
	}
	queue <- t
}

func (s *schedule) finish(t *task, ledger *aggregate.Ledger) {
	ledger.Join(t.fork)
	for _, claim := range t.claims {
		delete(s.held, claim)
	}
	s.running--
	s.runningBytes -= t.bytes
	if t.heavy {
		s.runningHeavy--
	}
}

// collect merges in the results of all finished tasks, and then offers the parked tasks again.
func (p *partition) collect(ctx context.Context, first *task) error {
	s := &p.schedule
	finished := []*task{first}
	for range len(s.done) {
		finished = append(finished, <-s.done)
	}
	for _, t := range finished {
		s.finish(t, p.ledger)
		if err := p.applied(ctx, t); err != nil {
			return err
		}
	}
	parked := s.parked
	s.parked = nil
	s.parkedBytes = 0
	s.rulebookParked = false
	clear(s.wanted)
	return p.offerAll(ctx, parked)
}

// offerAll offers each task. It then sends the decisions in the outbox, unless only quick tasks are running, which will soon add more.
func (p *partition) offerAll(ctx context.Context, tasks []*task) error {
	for _, t := range tasks {
		if err := p.offer(ctx, t); err != nil {
			return err
		}
	}
	if s := &p.schedule; s.running > 0 && s.runningHeavy == 0 {
		return nil
	}
	return p.sendDecisions(ctx)
}
