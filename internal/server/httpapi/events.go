package httpapi

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
)

const batchType = "application/cloudevents-batch+json"

// stored is the reply to events: their places in the log, in the order in which they came.
type stored struct {
	Sequences []uint64 `json:"sequences"`
}

// postEvents stores CloudEvents as they came, extensions and all. It checks a whole batch before it stores any of it.
func (a *API) postEvents(c *call) error {
	mediaType, _, _ := strings.Cut(c.r.Header.Get("Content-Type"), ";")
	mediaType = events.Fold(mediaType)
	switch {
	case mediaType == batchType:
		return a.postBatch(c)
	case strings.HasPrefix(mediaType, "application/cloudevents") && mediaType != events.ContentType:
		return unsupported("Content-Type is %.80q; send %s, %s, or ce- headers with JSON data", mediaType, events.ContentType, batchType)
	}
	body, err := c.body(events.MaxEventBytes)
	if err != nil {
		return err
	}
	entry, err := readBinding(c.ctx, c.r.Header, body)
	if err != nil {
		return err
	}
	if entry.structured && bytes.HasPrefix(body, []byte("[")) {
		return events.Malformed.Errorf("the body is a list; send a batch with Content-Type: %s", batchType)
	}
	msg, err := a.message(c, entry.header, entry.body)
	if err != nil {
		return err
	}
	return a.store(c, msg)
}

func (a *API) postBatch(c *call) error {
	if !a.batches.TryAcquire(1) {
		return problemf(http.StatusTooManyRequests, "busy", "%d batches are in progress, which is the limit; try again shortly", batchesAtOnce)
	}
	defer a.batches.Release(1)
	body, err := c.body(maxBatchBytes)
	if err != nil {
		return err
	}
	bodies, err := splitBatch(body)
	if err != nil {
		return err
	}
	msgs := make([]*nats.Msg, len(bodies))
	for i, body := range bodies {
		if msgs[i], err = a.message(c, nats.Header{"Content-Type": {events.ContentType}}, body); err != nil {
			return fmt.Errorf("event %d of %d (none was stored): %w", i+1, len(bodies), err)
		}
	}
	return a.store(c, msgs...)
}

func splitBatch(body []byte) (bodies [][]byte, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if first, err := decoder.ReadToken(); err != nil || first.Kind() != '[' {
		return nil, events.Malformed.Errorf("the batch is not a JSON array; send one event as %s", events.ContentType)
	}
	for decoder.PeekKind() != ']' {
		if len(bodies) == maxBatchEvents {
			return nil, events.TooLarge.Errorf("the batch has more than %d events, which is the limit", maxBatchEvents)
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return nil, events.Malformed.Errorf("the batch is not JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
		}
		bodies = append(bodies, value.Clone())
	}
	if _, err := decoder.ReadToken(); err != nil || len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return nil, events.Malformed.Errorf("the batch is not one JSON array: something follows it")
	}
	return bodies, nil
}

func (a *API) message(c *call, header nats.Header, body []byte) (*nats.Msg, error) {
	if parent, state := c.trace(); parent != "" {
		header.Set("traceparent", parent)
		if state != "" {
			header.Set("tracestate", state)
		}
	}
	// The event is read as a worker will read it, so that what no review could accept is never stored.
	event, data, err := events.DecodeInbound(header, body)
	if err != nil {
		return nil, err
	}
	sender, err := a.sender(c, event.Subject, data)
	if err != nil {
		return nil, err
	}
	return &nats.Msg{Subject: a.ns.In(c.pipeline, sender), Header: header, Data: body}, nil
}

// store writes as many messages as it can in one atomic batch. It sends the rest without waiting between them,
// which keeps their order because there is one connection, and then waits for each.
func (a *API) store(c *call, msgs ...*nats.Msg) (err error) {
	ctx, cancel := context.WithTimeout(c.ctx, storeTimeout)
	defer cancel()
	failed := func(err error) error {
		return fmt.Errorf("cannot store every event, and sending them again is safe: %w", err)
	}
	reply := stored{Sequences: a.log.Publish(ctx, msgs)}
	msgs = msgs[len(reply.Sequences):]
	futures := make([]jetstream.PubAckFuture, len(msgs))
	for i, msg := range msgs {
		// A retry of one message would put it after the others.
		if futures[i], err = a.js.PublishMsgAsync(msg, jetstream.WithRetryAttempts(0)); err != nil {
			return failed(err)
		}
	}
	for _, future := range futures {
		select {
		case ack := <-future.Ok():
			reply.Sequences = append(reply.Sequences, ack.Sequence)
		case err := <-future.Err():
			return failed(err)
		case <-ctx.Done():
			return failed(ctx.Err())
		}
	}
	return c.json(http.StatusAccepted, reply)
}
