package httpapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
)

// source is that of the events made from plain JSON.
const source = "urn:gavel:http"

// postPlain returns the handler that takes the plain data of one type of event, and waits to hear what became of it.
func (a *API) postPlain(eventType string) func(*call) error {
	return func(c *call) error {
		event, data, err := c.plainEvent(eventType)
		if err != nil {
			return err
		}
		sender, err := a.sender(c, c.id, data)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(c.ctx, confirmTimeout)
		defer cancel()
		receipt, err := a.client.Send(ctx, c.pipeline, sender, event)
		if errors.Is(err, client.ErrUnconfirmed) {
			p := problemf(http.StatusGatewayTimeout, "unconfirmed", "%v", err)
			p.Sequence = receipt.Sequence
			return p
		}
		if answer, ok := data.(*events.Answer); ok && len(answer.Items) > 0 {
			return a.replyToAnswer(c, answer, receipt, err)
		}
		if err != nil {
			return err
		}
		return c.json(http.StatusAccepted, receipt)
	}
}

// plainEvent wraps the body in a CloudEvent. The body is kept as it is, with any fields that gavel does not know.
func (c *call) plainEvent(eventType string) (event events.Event, data events.Data, err error) {
	id := cmp.Or(strings.Trim(c.r.Header.Get("Idempotency-Key"), `"`), rand.Text())
	if err := events.CheckName("Idempotency-Key", id); err != nil {
		return event, nil, badRequest("%v", err)
	}
	event = events.Event{ID: id, Source: source, Type: eventType, Subject: c.id}
	event.Traceparent, event.Tracestate = c.trace()
	if event.Data, err = c.body(events.MaxEventBytes); err != nil {
		return event, nil, err
	}
	// The body is pasted into the event's JSON, so it must be exactly one value. Otherwise it could add attributes to the event.
	if value := jsontext.Value(event.Data).Clone(); len(value) > 0 {
		if err := value.Compact(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
			return event, nil, events.Malformed.Errorf("the body is not JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
		}
	}
	whole, err := event.MarshalJSON()
	if err == nil {
		_, data, err = events.DecodeInbound(nil, whole)
	}
	if answer, ok := data.(*events.Answer); ok && answer.By == "" && c.token.Person != "" {
		answer.By = c.token.Person
		var signed events.Event
		signed, err = events.New(source, id, c.id, data)
		event.Data = signed.Data
	}
	return event, data, err
}
