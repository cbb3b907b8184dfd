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
	// backlogInputs is the least number of inputs in a chunk that is worth sharing among the cores.
	backlogInputs = 64
	// maxCores is how many cores a partition uses for ordinary rulings, and again for parsing.
	maxCores    = 16
	queuedTasks = 512
	// A partition reads ahead of a heavy task only within these bounds, because it cannot commit meanwhile.
	maxParkedInputs, maxUnappliedBytes = 4096, 16 << 20
	maxReadAhead                       = 5 * time.Second
)

// task is one input on its way through the ledger.
type task struct {
	in *aggregate.Input
	// receipt is the token that the input's sender gave, if any.
	receipt string
	bytes   int

	// The next three are for a task that runs beside the loop.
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
	// queues lead to the runners. Each effort has its own, so that no task waits behind a much larger one.
	queues map[aggregate.Effort]chan *task
	done   chan *task
	// backlog says that the latest chunk was long.
	backlog bool
	// running counts the tasks beside the loop, and held has their claims.
	running, runningHeavy int
	runningBytes          int
	held                  map[aggregate.Claim]bool
	// parked are the tasks that wait for an earlier one, in log order, and wanted has their claims.
	parked      []*task
	parkedBytes int
	wanted      map[aggregate.Claim]bool
	// rulebookParked says that a rulebook is among the parked tasks. Every later input waits for it.
	rulebookParked bool
}

// startRunners starts the goroutines that apply tasks beside the loop.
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

// run may be called beside the loop, so it uses only fields that never change.
func (p *partition) run(ctx context.Context, t *task, ledger *aggregate.Ledger) {
	t.result, t.err = ledger.Apply(t.in)
	if t.err == nil {
		t.messages, t.err = p.encode(ctx, t.result.Outputs)
	}
}

// apply returns once a chunk is applied and its outputs are sent. While a heavy task runs, it also
// takes later chunks and sends ticks. So the rest of the loop never sees a position with a gap before it.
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

// hasRoom counts the tasks that wait for a runner too, because the cache is charged for an input only once it is applied.
func (s *schedule) hasRoom() bool {
	return len(s.parked) < maxParkedInputs && s.parkedBytes+s.runningBytes < maxUnappliedBytes
}

// offer applies a task, starts it beside the loop, or parks it. Tasks must be offered in log order.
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

// collect takes in a task that has run, and any others that have, and offers the parked ones again.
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

// offerAll sends the decisions that it has gathered, unless more are about to follow.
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
