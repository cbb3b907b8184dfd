package publish

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/retry"
)

// What a publisher holds of one stream at a time. It is this much so that a digest can sum up a long backlog.
const (
	maxBacklog      = 5000
	maxBacklogBytes = 16 << 20
	fetchSize       = 32
	// pullWait is also how long a pull that a server lost can stall a publisher.
	pullWait = 5 * time.Second
)

// lane carries one stream's events to a publisher.
type lane struct {
	*runner
	stream   string
	consumer jetstream.Consumer
	// after names a stream whose earlier events go first, so that a question does not overtake its decision.
	after string
}

// held are fetched messages by stream sequence.
type held map[uint64]jetstream.Msg

func (l *lane) run(ctx context.Context) error {
	// What the last owner held comes first, but only once it is due.
	if l.consumer.CachedInfo().NumAckPending > 0 {
		if err := retry.Sleep(ctx, ackWait+ackWait/10); err != nil {
			return err
		}
	}
	for {
		fetched, err := l.fetch(ctx)
		if err == nil && len(fetched) > 0 {
			err = l.carry(ctx, fetched)
		}
		if err != nil {
			return err
		}
	}
}

// fetch waits a while for one message, and then takes what else is there.
func (l *lane) fetch(ctx context.Context) (held, error) {
	pull, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	fetched := held{}
	batch, err := l.consumer.Fetch(1, jetstream.FetchContext(pull))
	for size := 0; err == nil; batch, err = l.consumer.FetchNoWait(fetchSize) {
		more := false
		for msg := range batch.Messages() {
			meta, err := msg.Metadata()
			if err != nil {
				return nil, err
			}
			fetched[meta.Sequence.Stream] = msg
			size += len(msg.Data())
			more = meta.NumPending > 0 || meta.NumDelivered > 1
		}
		if err = batch.Error(); err != nil || !more || len(fetched) >= maxBacklog || size >= maxBacklogBytes {
			break
		}
	}
	if ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout)) {
		err = nil
	}
	return fetched, err
}

func (l *lane) carry(ctx context.Context, fetched held) error {
	var backlog, passedOver []Message
	for _, sequence := range slices.Sorted(maps.Keys(fetched)) {
		msg := fetched[sequence]
		message, readable, err := l.read(ctx, place{l.stream, sequence}, msg.Subject(), msg.Data())
		if err != nil {
			return err
		}
		if readable && l.Filter.passes(message) {
			backlog = append(backlog, message)
		} else {
			passedOver = append(passedOver, message)
		}
	}
	if err := fetched.ack(ctx, passedOver); err != nil || len(backlog) == 0 {
		return err
	}
	if err := l.yield(ctx); err != nil {
		return err
	}
	return l.send(ctx, backlog, func(group []Message, _ bool) error { return fetched.ack(ctx, group) })
}

// ack waits for the server to take the last acknowledgement, so that the next fetch cannot overtake any.
func (h held) ack(ctx context.Context, group []Message) error {
	// What was delivered just before a shutdown should not be delivered again after it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackWait)
	defer cancel()
	for i, message := range group {
		msg := h[message.place.sequence]
		if i == len(group)-1 {
			return msg.DoubleAck(ctx)
		}
		if err := msg.Ack(); err != nil {
			return err
		}
	}
	return nil
}

// yield waits until the publisher has dealt with all that the other stream holds now.
func (l *lane) yield(ctx context.Context) error {
	if l.after == "" {
		return nil
	}
	stream, err := l.registry.js.Stream(ctx, l.after)
	if err != nil {
		return err
	}
	last := stream.CachedInfo().State.LastSeq
	pauses := retry.Doubling(10*time.Millisecond, time.Second)
	for {
		other, err := stream.Consumer(ctx, consumerPrefix+l.Name)
		if err != nil || lag(other.CachedInfo()) == 0 || nextNeeded(other.CachedInfo()) > last {
			return err
		}
		if err := retry.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}
