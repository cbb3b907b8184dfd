package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// refusal is an error in the form that JetStream's clients read.
func refusal(status int, code jetstream.ErrorCode, format string, args ...any) error {
	return &jetstream.APIError{Code: status, ErrorCode: code, Description: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refusal(400, jetstream.JSErrCodeBadRequest, format, args...)
}

// forbidden returns the error for a read that is not allowed. Its code is "stream not found", which released clients blame on credentials.
func forbidden(r Reader) error {
	pipelines := "every pipeline"
	if r.Pipelines != nil {
		pipelines = strings.Join(r.Pipelines, ", ")
	}
	return refusal(403, jetstream.JSErrCodeStreamNotFound, "this credential reads only the decisions and notices of %s; filter on those, or ask for another role", pipelines)
}

func (g *Gateway) answer(ctx context.Context, c *call) error {
	if c.verb == ack || c.verb == pull {
		return g.relay(ctx, c)
	}
	if c.reply == "" {
		return nil // JetStream ignores such a call too.
	}
	reply, err := g.dispatch(ctx, c)
	if refused, ok := errors.AsType[*jetstream.APIError](err); ok {
		reply = failure{refused}
	} else if err != nil {
		const temporarilyUnavailable = 10008
		reply = failure{&jetstream.APIError{Code: 503, ErrorCode: temporarilyUnavailable, Description: "JetStream did not answer gavel; try again"}}
	}
	body, err := json.Marshal(reply)
	if err != nil {
		return err
	}
	return g.conn.Publish(c.reply, body)
}

func (g *Gateway) dispatch(ctx context.Context, c *call) (reply any, err error) {
	if c.verb == "" {
		return nil, badRequest("gavel does not offer readers the call %.80s", c.subject)
	}
	if c.verb == streamNames {
		return g.streamNames(ctx, c)
	}
	if !slices.Contains(c.reader.streams(g.ns), c.stream) {
		return nil, forbidden(c.reader)
	}
	switch c.verb {
	case streamInfo:
		return g.streamInfo(ctx, c)
	case consumerNames, consumerList:
		return g.list(ctx, c)
	case create, createDurable:
		return g.create(ctx, c)
	}
	return g.manage(ctx, c)
}

// relay forwards a pull or an acknowledgement to JetStream, which replies to the reader directly. A forbidden
// one gets no reply, because the reader would mistake any reply for an event.
func (g *Gateway) relay(ctx context.Context, c *call) error {
	if !slices.Contains(c.reader.streams(g.ns), c.stream) {
		return forbidden(c.reader)
	}
	stored, err := g.allow(ctx, c)
	if err != nil {
		return err
	}
	msg := &nats.Msg{Subject: c.subject, Reply: c.reply, Data: c.body}
	if c.verb == pull {
		msg.Subject = g.api + pull + "." + c.stream + "." + stored
	}
	return g.conn.PublishMsg(msg)
}

// request calls JetStream. A refusal is a *jetstream.APIError.
func request[T any](ctx context.Context, g *Gateway, subject string, body []byte) (*T, error) {
	msg, err := g.conn.RequestWithContext(ctx, g.api+subject, body)
	if err != nil {
		return nil, err
	}
	var failed failure
	if err := json.Unmarshal(msg.Data, &failed); err != nil {
		return nil, err
	}
	if failed.Error != nil {
		return nil, failed.Error
	}
	reply := new(T)
	return reply, json.Unmarshal(msg.Data, reply)
}

type failure struct {
	Error *jetstream.APIError `json:"error"`
}
