package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/retry"
)

// ErrErasureUnconfirmed means that the context ended before a worker confirmed the erasure. An erasure that has begun
// continues anyway.
var ErrErasureUnconfirmed = errors.New("no worker has confirmed the erasure; it may be under way, or waiting for a replay or an export to end, and asking again is safe")

// Erase removes a review's content for good, and waits until that is done. It returns what is left of each erased
// attempt, with erasure.Review first. Erasing a review again changes nothing, and returns the same.
func (c *Client) Erase(ctx context.Context, pipeline string, erasure events.Erasure) ([]*events.Erased, error) {
	if err := errors.Join(events.CheckPipeline(pipeline), erasure.Check()); err != nil {
		return nil, err
	}
	body, err := json.Marshal(erasure)
	if err != nil {
		return nil, err
	}
	conn := c.js.Conn()
	// The answer to any of the requests will do, so they share one inbox.
	replies, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, c.explain("listen for the answer", err)
	}
	defer func() { _ = replies.Unsubscribe() }()
	denials := denial.Watch(conn)
	for resends := retry.Doubling(time.Second, time.Minute); ctx.Err() == nil; {
		if err := conn.PublishRequest(c.ns.Erase(pipeline, strings.TrimSpace(erasure.By)), replies.Subject, body); err != nil {
			return nil, c.explain("ask for the erasure", err)
		}
		once, cancel := context.WithTimeout(ctx, resends.NextBackOff())
		msg, err := replies.NextMsgWithContext(once)
		cancel()
		switch {
		case err == nil:
			return readErasureReply(msg.Data)
		case denials.Err() != nil:
			return nil, fmt.Errorf("this credential may not erase in the pipeline %s as %s; it needs the role admin, and its own name (%w)", pipeline, erasure.By, denials.Err())
		case errors.Is(err, nats.ErrNoResponders):
			return nil, errors.New("no worker that can erase is running; start `gavel serve`, or check the prefix")
		case !errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
			return nil, c.explain("ask for the erasure", err)
		}
	}
	return nil, ErrErasureUnconfirmed
}

func readErasureReply(data []byte) ([]*events.Erased, error) {
	var reply events.ErasureReply
	if err := json.Unmarshal(data, &reply); err != nil {
		return nil, fmt.Errorf("read the answer: %w", err)
	}
	if reply.Refusal != nil {
		return nil, reply.Refusal
	}
	if len(reply.Erased) == 0 {
		return nil, fmt.Errorf("the erasure has failed: %s", reply.Failure)
	}
	return reply.Erased, nil
}

// firstUnlessErased waits for the event on one of a review's subjects. If the review is erased, the error is a *events.Erased.
func firstUnlessErased[T any, P pointer[T]](ctx context.Context, c *Client, stream *logreader.Stream, subject, pipeline, review string) (*T, error) {
	// Watching for an erasure needs a second consumer, so delay it: most waits end sooner than this.
	const lookAfter = 200 * time.Millisecond
	waiting, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	looking := time.AfterFunc(lookAfter, func() {
		erased, _ := first(follow[events.Erased](waiting, c, c.notices, c.ns.Amended(pipeline, review), FromStart))
		if erased != nil { // If the notices cannot be read, the wait lasts until ctx ends.
			stop(erased)
		}
	})
	defer looking.Stop()
	data, err := first(follow[T, P](waiting, c, stream, subject, FromStart))
	if erased, ok := errors.AsType[*events.Erased](context.Cause(waiting)); ok {
		return nil, erased
	}
	return data, err
}
