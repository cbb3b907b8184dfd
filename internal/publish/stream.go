package publish

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/retry"
)

// These limit how much of one stream a publisher keeps in memory. They are large, so that one Slack digest can cover a long backlog.
const (
	maxBacklog      = 5000
	maxBacklogBytes = 16 << 20
	fetchSize       = 32
	// pullWait is how long a pull waits for a message. A pull that a server has lost stalls a publisher for that long.
	pullWait = 5 * time.Second
)

// streamReader carries one stream's events to a publisher.
type streamReader struct {
	*runner
	stream   string
	consumer jetstream.Consumer
	// after names a stream whose earlier events go first, so that a request is not delivered before the decision that led to it.
	after string
}

// fetchedMessages are keyed by stream sequence.
type fetchedMessages map[uint64]jetstream.Msg

func (s *streamReader) run(ctx context.Context) error {
	// Messages that the last owner left unacknowledged must come first, so wait until the server redelivers them.
	if s.consumer.CachedInfo().NumAckPending > 0 {
		if err := retry.Sleep(ctx, ackWait+ackWait/10); err != nil {
			return err
		}
	}
	for {
		fetched, err := s.fetch(ctx)
		if err == nil && len(fetched) > 0 {
			err = s.process(ctx, fetched)
		}
		if err != nil {
			return err
		}
	}
}

// fetch waits a while for one message, and then takes what else is there.
func (s *streamReader) fetch(ctx context.Context) (fetchedMessages, error) {
	pull, cancel := context.WithTimeout(ctx, pullWait)
	defer cancel()
	fetched := fetchedMessages{}
	most := jsapi.PullSize(s.consumer.CachedInfo(), fetchSize)
	batch, err := s.consumer.Fetch(1, jetstream.FetchContext(pull))
	for size := 0; err == nil; batch, err = s.consumer.FetchNoWait(most) {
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
		err = batch.Error()
		if err != nil || !more || len(fetched) >= maxBacklog || size >= maxBacklogBytes {
			break
		}
	}
	if ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || errors.Is(err, nats.ErrTimeout)) {
		err = nil
	}
	return fetched, err
}

func (s *streamReader) process(ctx context.Context, fetched fetchedMessages) error {
	var backlog, skipped []Message
	for _, sequence := range slices.Sorted(maps.Keys(fetched)) {
		msg := fetched[sequence]
		message, readable, err := s.read(ctx, place{s.stream, sequence}, msg.Subject(), msg.Data(), false)
		if err != nil {
			return err
		}
		if readable && s.Filter.passes(message) {
			backlog = append(backlog, message)
		} else {
			skipped = append(skipped, message)
		}
	}
	if err := fetched.ack(ctx, skipped); err != nil || len(backlog) == 0 {
		return err
	}
	if err := s.waitForEarlierStream(ctx); err != nil {
		return err
	}
	return s.send(ctx, backlog, func(group []Message, _ bool) error { return fetched.ack(ctx, group) })
}

// ack waits for the server to confirm the last acknowledgement, so that the next fetch gets none of these messages again.
func (f fetchedMessages) ack(ctx context.Context, group []Message) error {
	// Acknowledge even during a shutdown, or what was just delivered would be delivered again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ackWait)
	defer cancel()
	for i, message := range group {
		msg := f[message.place.sequence]
		if i == len(group)-1 {
			return msg.DoubleAck(ctx)
		}
		if err := msg.Ack(); err != nil {
			return err
		}
	}
	return nil
}

// waitForEarlierStream waits until the publisher has dealt with all that the other stream holds now.
func (s *streamReader) waitForEarlierStream(ctx context.Context) error {
	if s.after == "" {
		return nil
	}
	stream, err := s.registry.js.Stream(ctx, s.after)
	if err != nil {
		return err
	}
	last := stream.CachedInfo().State.LastSeq
	return retry.Until(ctx, retry.Doubling(10*time.Millisecond, time.Second), func() (bool, error) {
		other, err := stream.Consumer(ctx, consumerPrefix+s.Name)
		return err == nil && (lag(other.CachedInfo()) == 0 || nextNeeded(other.CachedInfo()) > last), err
	})
}
