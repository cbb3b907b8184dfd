package consumer

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/bulk"
	"github.com/gavel/gavel/internal/lib/signing"
)

const (
	// maxMessage is NATS's default max_payload. Subscribers on other servers may have no more.
	maxMessage = 1 << 20
	// envelopeRoom is for the headers and the CloudEvents attributes.
	envelopeRoom = 8 << 10
)

// outbox holds a backlog's decisions until they can be stored together.
type outbox struct {
	decisions []*nats.Msg
	bytes     int
}

// emit publishes a task's outputs, and the writer confirms that they are stored. Decisions in the outbox go out before any later output.
func (p *partition) emit(ctx context.Context, t *task) error {
	for i, msg := range t.messages {
		decision, isDecision := t.result.Outputs[i].Data.(*events.Decision)
		if isDecision {
			p.telemetry.decided(ctx, decision)
		}
		gathers := isDecision && p.schedule.backlog && !p.writer.Decisions.Paused()
		if !gathers || p.outbox.bytes+len(msg.Data) > bulk.MaxBytes {
			if err := p.sendDecisions(ctx); err != nil {
				return err
			}
		}
		if gathers {
			p.outbox.decisions = append(p.outbox.decisions, msg)
			p.outbox.bytes += len(msg.Data)
		} else if err := p.writer.Send(ctx, msg); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) sendDecisions(ctx context.Context) error {
	decisions := p.outbox.decisions
	p.outbox = outbox{}
	return p.writer.SendAll(ctx, p.writer.Decisions, decisions)
}

// encode turns outputs into messages. It may be called outside the loop.
func (p *partition) encode(ctx context.Context, outputs []aggregate.Output) ([]*nats.Msg, error) {
	var messages []*nats.Msg
	for _, output := range outputs {
		msg, err := p.message(ctx, output)
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", output.ID, err)
		}
		messages = append(messages, msg)
	}
	return messages, nil
}

func (p *partition) message(ctx context.Context, output aggregate.Output) (*nats.Msg, error) {
	event, err := output.Event()
	if err == nil {
		p.telemetry.emitting(ctx, output, &event)
		event, err = event.Fit(int(min(max(p.JS.Conn().MaxPayload(), 8*envelopeRoom), maxMessage)) - envelopeRoom)
	}
	if err != nil {
		return nil, err
	}
	msg := &nats.Msg{Subject: output.Subject(p.NS), Header: nats.Header{"Content-Type": {events.ContentType}}, Data: event.AppendJSON(nil)}
	switch output.Data.(type) {
	case *events.Decision, *events.Closed, *events.Batch:
		// Store it only if its subject is empty. Unlike a message id, this prevents a duplicate after an outage of any length.
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, "0")
	default:
		msg.Header.Set(jetstream.MsgIDHeader, output.ID)
	}
	p.sign(msg, output.Data)
	return msg, nil
}

// sign adds a signature, except to requests and refusals: they decide nothing, and any sender can cause a flood of refusals.
func (p *partition) sign(msg *nats.Msg, data events.Data) {
	switch data.(type) {
	case *events.Request, *events.Refusal:
	default:
		if key := p.worker.config.SigningKey; key != nil {
			msg.Header.Set(signing.Header, signing.Sign(key, signing.Message(msg.Subject, msg.Data)))
		}
	}
}
