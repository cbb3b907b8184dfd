// Package client is the Go API for pipelines, judges and subscribers: open a
// review, submit verdicts, wait for the decision, and follow what gavel writes.
//
// An event that gavel refuses comes back as an error that is a *events.Refusal.
package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/bulk"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// ErrNoService means that the NATS server has no stream for gavel's subjects, or none that this credential reaches.
var ErrNoService = errors.New("gavel is not set up on this NATS server, or this credential may not do that; start `gavel serve` against it, or check the prefix, the JetStream domain and the credential's roles")

// ErrFull means that the server has no room for an event. It is safe to send the event again.
var ErrFull = errors.New("the store is full; free some disk or raise the stream's limit, then send it again")

// Options are a client's settings. The zero value is ready to use.
type Options struct {
	Namespace events.Namespace
	// Source is the CloudEvents source of the events that the client makes.
	Source string
	// Domain is the JetStream domain that has gavel's streams. A connection to a leaf node needs it.
	Domain string
}

// Client talks to gavel over a NATS connection, which it does not own. It is safe for concurrent use.
type Client struct {
	js                 jetstream.JetStream
	decisions, notices *logreader.Stream
	log                *bulk.Queue
	ns                 events.Namespace
	source             string
}

// New returns a client.
func New(conn *nats.Conn, options Options) (*Client, error) {
	if err := cmp.Or(options.Namespace.Check(), jsapi.CheckDomain(options.Domain)); err != nil {
		return nil, err
	}
	js, err := jsapi.New(conn)
	if options.Domain != "" {
		js, err = jetstream.NewWithDomain(conn, options.Domain)
	}
	if err != nil {
		return nil, err
	}
	ns := options.Namespace
	return &Client{
		js: js, log: bulk.NewQueue(conn), ns: ns, source: cmp.Or(options.Source, "urn:gavel:client"),
		decisions: logreader.Open(js, ns.DecisionStream()), notices: logreader.Open(js, ns.NoticeStream()),
	}, nil
}

// Open opens a review, and waits to hear that it was accepted. Opening is
// optional: a first verdict opens a review with its pipeline's settings.
func (c *Client) Open(ctx context.Context, pipeline, review string, opened events.Opened) error {
	return c.sendData(ctx, pipeline, events.SenderPipeline, review, &opened)
}

// Submit sends the verdict of verdict.Judge, and waits to hear that it was
// accepted. It replaces any earlier verdict of that judge.
func (c *Client) Submit(ctx context.Context, pipeline, review string, verdict events.Verdict) error {
	if err := events.CheckJudge(verdict.Judge); err != nil {
		return err
	}
	return c.sendData(ctx, pipeline, verdict.Judge, review, &verdict)
}

// Cancel ends a review as cancelled, or stops its follow-ups if it has been decided.
func (c *Client) Cancel(ctx context.Context, pipeline, review, reason string) error {
	return c.sendData(ctx, pipeline, events.SenderPipeline, review, &events.Cancelled{Reason: reason})
}

// Label records what the right verdict turned out to be. It changes no decision.
func (c *Client) Label(ctx context.Context, pipeline, review, label string) error {
	return c.SendLabel(ctx, pipeline, review, events.Label{Label: label})
}

// SendLabel is like Label, for a label that may be marked as disputed.
func (c *Client) SendLabel(ctx context.Context, pipeline, review string, label events.Label) error {
	return c.sendData(ctx, pipeline, events.SenderPipeline, review, &label)
}

// Answer replies to a request as the role that it was sent to.
func (c *Client) Answer(ctx context.Context, pipeline, review string, role events.Role, answer events.Answer) error {
	return c.sendData(ctx, pipeline, string(role), review, &answer)
}

func (c *Client) sendData(ctx context.Context, pipeline, sender, review string, data events.Data) error {
	event, err := events.New(c.source, rand.Text(), review, data)
	if err != nil {
		return err
	}
	_, err = c.Send(ctx, pipeline, sender, event)
	return err
}

// explain adds the action to an error. NATS has several errors for "nobody is there", and they all become ErrNoService.
func (c *Client) explain(action string, err error) error {
	switch {
	case errors.Is(err, jetstream.ErrNoStreamResponse), errors.Is(err, jetstream.ErrStreamNotFound),
		errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount), errors.Is(err, nats.ErrNoResponders):
		return ErrNoService
	case errors.Is(err, nats.ErrPermissionViolation):
		return fmt.Errorf("cannot %s with this credential: %w", action, err)
	case jsapi.IsFull(err), jsapi.IsDiskFull(err):
		return fmt.Errorf("cannot %s: %w (%w)", action, ErrFull, err)
	default:
		return fmt.Errorf("cannot %s: %w", action, err)
	}
}
