package bulk

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/lib/lists"
)

// maxLinger is the longest that a message waits in the queue, so that one unanswered write cannot block the others.
const maxLinger = 50 * time.Millisecond

// Queue gathers the messages of concurrent callers into batches. While few writes are in flight, a message is sent at
// once. Otherwise it waits for them to finish, and is then sent together with the other waiting messages.
type Queue struct {
	publisher *Publisher

	mu       sync.Mutex
	inFlight int
	waiting  []waiter
	linger   *time.Timer
}

type waiter struct {
	msg       *nats.Msg
	cancelled func() error
	// stored gets the message's sequence, or 0 if it must be published singly.
	stored chan uint64
}

// NewQueue returns a queue for one stream.
func NewQueue(conn *nats.Conn) *Queue { return &Queue{publisher: New(conn)} }

// Publish stores a message and returns its sequence. It calls singly if the message is not stored in a batch.
func (q *Queue) Publish(ctx context.Context, msg *nats.Msg, singly func() (uint64, error)) (uint64, error) {
	stored := q.enter(ctx, msg)
	if stored == nil {
		defer q.leave()
		return singly()
	}
	select {
	case sequence := <-stored:
		if sequence != 0 {
			return sequence, nil
		}
	case <-ctx.Done():
	}
	return singly()
}

// enter returns nil if the message may go at once.
func (q *Queue) enter(ctx context.Context, msg *nats.Msg) <-chan uint64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.inFlight < Least && len(q.waiting) == 0 || q.publisher.Paused() {
		q.inFlight++
		return nil
	}
	if len(q.waiting) == 0 {
		q.linger = time.AfterFunc(maxLinger, q.flush)
	}
	w := waiter{msg: msg, cancelled: ctx.Err, stored: make(chan uint64, 1)}
	q.waiting = append(q.waiting, w)
	return w.stored
}

func (q *Queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.inFlight--
	if q.inFlight == 0 && len(q.waiting) > 0 {
		q.linger.Reset(0)
	}
}

func (q *Queue) flush() {
	q.mu.Lock()
	group := slices.DeleteFunc(q.waiting, func(w waiter) bool { return w.cancelled() != nil })
	q.waiting = nil
	q.inFlight++
	q.mu.Unlock()
	defer q.leave()
	// The batch belongs to no one caller, and has a timeout of its own.
	sequences := q.publisher.Publish(context.Background(), lists.Map(group, func(w waiter) *nats.Msg { return w.msg }))
	for i, w := range group {
		if i < len(sequences) {
			w.stored <- sequences[i]
		}
		close(w.stored)
	}
}
