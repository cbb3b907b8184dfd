package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/lists"
)

// consumerInfo is a reply about a consumer. The fields that it does not name pass through unchanged.
type consumerInfo struct {
	Name   string         `json:"name,omitempty"`
	Config consumerConfig `json:"config,omitzero"`
	Other  jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option of json/v2
}

type consumerConfig struct {
	Name    string         `json:"name,omitempty"`
	Durable string         `json:"durable_name,omitempty"`
	Filter  string         `json:"filter_subject,omitempty"`
	Filters []string       `json:"filter_subjects,omitempty"`
	Other   jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option of json/v2
}

func (c consumerConfig) filters() []string {
	if c.Filter == "" {
		return c.Filters
	}
	return append([]string{c.Filter}, c.Filters...)
}

// rename replaces the consumer's name wherever the reply has it.
func (c *consumerInfo) rename(name string) {
	for _, field := range []*string{&c.Name, &c.Config.Name, &c.Config.Durable} {
		if *field != "" {
			*field = name
		}
	}
}

func (g *Gateway) lookUp(ctx context.Context, stream, stored string) (*consumerInfo, error) {
	return request[consumerInfo](ctx, g, "CONSUMER.INFO."+stream+"."+stored, nil)
}

var errNoConsumer = refusal(404, jetstream.JSErrCodeConsumerNotFound, "consumer not found")

// find returns the consumer that the call names: the reader's own, or else a shared one (see Reader.shares).
func (g *Gateway) find(ctx context.Context, c *call) (*consumerInfo, error) {
	if c.consumer == "" {
		return nil, errNoConsumer
	}
	// An acknowledgement's subject comes from the server, so it has the stored name already.
	if c.verb != ack {
		own, err := g.lookUp(ctx, c.stream, c.reader.storedName(c.consumer))
		if !errors.Is(err, errNoConsumer) {
			return own, err
		}
	}
	found, err := g.lookUp(ctx, c.stream, c.consumer)
	if err != nil {
		return nil, err
	}
	if c.verb == ack && c.reader.owns(found.Name) || c.reader.shares(found) {
		return found, nil
	}
	return nil, errNoConsumer
}

// manage passes on a call about one consumer, such as to look it up or delete it.
func (g *Gateway) manage(ctx context.Context, c *call) (*consumerInfo, error) {
	found, err := g.find(ctx, c)
	if err != nil {
		return nil, err
	}
	if c.verb == remove {
		g.allowed.forget(c)
	} else if !c.reader.mayRead(found.Config.filters()) {
		return nil, forbidden(c.reader)
	}
	reply, err := request[consumerInfo](ctx, g, c.verb+"."+c.stream+"."+found.Name, c.body)
	if err != nil {
		return nil, err
	}
	reply.rename(c.consumer)
	return reply, nil
}

// createRequest is decoded and encoded again, so the server reads exactly what the gateway has checked.
type createRequest struct {
	Stream   string                   `json:"stream_name"`
	Config   jetstream.ConsumerConfig `json:"config"`
	Action   string                   `json:"action,omitempty"`
	Pedantic bool                     `json:"pedantic,omitempty"`
}

func (g *Gateway) readCreate(c *call) (*createRequest, error) {
	// Default to no acknowledgements, as the server does. The client library's zero value means something else.
	r := &createRequest{Config: jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy}}
	if err := json.Unmarshal(c.body, r); err != nil {
		return nil, badRequest("cannot read the consumer's configuration: %.200s", err)
	}
	config := &r.Config
	c.consumer = cmp.Or(c.consumer, config.Name, config.Durable, rand.Text())
	switch {
	case config.DeliverSubject != "":
		return nil, badRequest("gavel offers readers only pull consumers; leave out deliver_subject")
	case cmp.Or(config.Name, c.consumer) != c.consumer || cmp.Or(config.Durable, c.consumer) != c.consumer:
		return nil, badRequest("the consumer's name differs between the subject and the configuration; give one name")
	case strings.ContainsFunc(c.consumer, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`.*>/\`, c) }):
		return nil, badRequest(`a consumer's name may have no white space and none of . * > / \`)
	}
	if config.FilterSubject == "" && len(config.FilterSubjects) == 0 {
		config.FilterSubjects = lists.Map(c.reader.Pipelines, func(pipeline string) string { return g.ns.String() + ".*." + pipeline + ".>" })
	}
	return r, nil
}

// create makes or updates a consumer. One without a filter reads all of the reader's pipelines.
func (g *Gateway) create(ctx context.Context, c *call) (*consumerInfo, error) {
	r, err := g.readCreate(c)
	if err != nil {
		return nil, err
	}
	filters := consumerConfig{Filter: r.Config.FilterSubject, Filters: r.Config.FilterSubjects}.filters()
	if !c.reader.mayRead(filters) {
		return nil, forbidden(c.reader)
	}
	stored := c.reader.storedName(c.consumer)
	if r.Config.Durable != "" {
		// Reuse an existing consumer, so that it keeps its position. Never change a shared one's filter: other readers' access depends on it.
		switch found, err := g.find(ctx, c); {
		case err == nil && slices.Equal(found.Config.filters(), filters):
			stored = found.Name
		case err != nil && !errors.Is(err, errNoConsumer):
			return nil, err
		}
		r.Config.Durable = stored
	}
	r.Config.Name = stored
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	reply, err := request[consumerInfo](ctx, g, create+"."+c.stream+"."+stored, body)
	if err != nil {
		return nil, err
	}
	g.allowed.remember(c, stored)
	reply.rename(c.consumer)
	return reply, nil
}
