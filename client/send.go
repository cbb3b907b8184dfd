package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	storeTimeout  = 3 * time.Second
	storeAttempts = 4
	firstResend   = 5 * time.Second
)

// ErrUnconfirmed means that an event is in the log, and will count, but that no
// worker said what became of it before the context ended.
var ErrUnconfirmed = errors.New("no worker has confirmed it; check that `gavel serve` is running")

// Publish stores an event in the log and returns its sequence, without waiting
// for a worker. The sender is the judge, the role, or events.SenderPipeline.
// After an error it is safe to publish the same event again.
func (c *Client) Publish(ctx context.Context, pipeline, sender string, event events.Event) (uint64, error) {
	msg, err := c.message(pipeline, sender, event)
	if err != nil {
		return 0, err
	}
	return c.store(ctx, msg)
}

// Send is like Publish, and then waits to hear what became of the event. A
// refusal is in the receipt, and is also the error.
func (c *Client) Send(ctx context.Context, pipeline, sender string, event events.Event) (events.Receipt, error) {
	msg, err := c.message(pipeline, sender, event)
	if err != nil {
		return events.Receipt{}, err
	}
	token := rand.Text()
	msg.Header.Set(events.ReceiptHeader, token)
	replies := make(chan *nats.Msg, 1)
	sub, err := c.js.Conn().ChanSubscribe(c.ns.Receipt(pipeline, strings.TrimSpace(sender), token), replies)
	if err != nil {
		return events.Receipt{}, c.explain("listen for the receipt", err)
	}
	defer func() { _ = sub.Unsubscribe() }()
	// A receipt can be lost with a connection, so the event is sent again. That is a duplicate, and gets its own receipt.
	var stored uint64
	resends := retry.Doubling(firstResend, time.Hour)
	for {
		sequence, err := c.store(ctx, msg)
		stored = cmp.Or(stored, sequence)
		if stored == 0 {
			return events.Receipt{}, err
		}
		select {
		case reply := <-replies:
			receipt, err := readReceipt(reply.Data)
			if err != nil {
				return receipt, err
			}
			return receipt, c.checkRuleRead(ctx, pipeline, event, receipt)
		case <-ctx.Done():
			return events.Receipt{Sequence: stored}, fmt.Errorf("the event is stored at sequence %d, but %w", stored, ErrUnconfirmed)
		case <-time.After(resends.NextBackOff()):
		}
	}
}

func readReceipt(data []byte) (receipt events.Receipt, err error) {
	if err := json.Unmarshal(data, &receipt); err != nil {
		return receipt, fmt.Errorf("read the receipt: %w", err)
	}
	if receipt.Refusal != nil {
		return receipt, receipt.Refusal
	}
	return receipt, nil
}

func (c *Client) message(pipeline, sender string, event events.Event) (*nats.Msg, error) {
	sender = strings.TrimSpace(sender)
	if err := cmp.Or(events.CheckPipeline(pipeline), events.CheckName("the sender", sender)); err != nil {
		return nil, err
	}
	body, err := event.MarshalJSON()
	if err != nil {
		return nil, err
	}
	// The server would not store it, so the refusal has to come from here.
	if len(body) > events.MaxEventBytes {
		return nil, events.TooLarge.Errorf("the event is %d bytes; the limit is %d (512 KiB)", len(body), events.MaxEventBytes)
	}
	return &nats.Msg{Subject: c.ns.In(pipeline, sender), Header: nats.Header{"Content-Type": {events.ContentType}}, Data: body}, nil
}

// store appends a message to the log. Concurrent calls may be batched, so that they share their fsyncs.
func (c *Client) store(ctx context.Context, msg *nats.Msg) (uint64, error) {
	return c.log.Publish(ctx, msg, func() (uint64, error) { return c.storeSingly(ctx, msg) })
}

// storeSingly stores one message, and retries during a change of leader. If a failed try was in fact stored, the retry is a harmless duplicate.
func (c *Client) storeSingly(ctx context.Context, msg *nats.Msg) (uint64, error) {
	var sequence uint64
	unanswered := func(err error) bool {
		return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, jetstream.ErrNoStreamResponse)
	}
	err := retry.While(ctx, unanswered, retry.Every(0), func() error {
		once, cancel := context.WithTimeout(ctx, storeTimeout)
		defer cancel()
		denials := denial.Watch(c.js.Conn())
		ack, err := c.js.PublishMsg(once, msg)
		if err == nil {
			sequence = ack.Sequence
		}
		return denials.Explain(err)
	}, backoff.WithMaxTries(storeAttempts))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("the server does not answer, and may have no leader or a full disk; it is safe to send the event again (%w)", err)
	}
	if err != nil {
		return 0, c.explain("store the event", err)
	}
	return sequence, nil
}
