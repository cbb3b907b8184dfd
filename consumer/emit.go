package consumer

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/signing"
)

const (
	// maxMessage is NATS's default max_payload. Subscribers on other servers may have no more.
	maxMessage = 1 << 20
	// envelopeRoom is for the headers and the CloudEvents attributes.
	envelopeRoom = 8 << 10
)

// emit publishes an output at once, and has the writer see that it is stored.
func (p *partition) emit(ctx context.Context, output aggregate.Output) error {
	event, err := output.Event()
	if err == nil {
		p.telemetry.emitting(ctx, output, &event)
		event, err = event.Fit(int(min(max(p.JS.Conn().MaxPayload(), 8*envelopeRoom), maxMessage)) - envelopeRoom)
	}
	if err != nil {
		return fmt.Errorf("encode %s: %w", output.ID, err)
	}
	msg := &nats.Msg{Subject: output.Subject(p.NS), Header: nats.Header{"Content-Type": {events.ContentType}}, Data: event.AppendJSON(nil)}
	switch output.Data.(type) {
	case *events.Decision, *events.Closed, *events.Batch:
		// Create once. Unlike a message id, this holds after an outage of any length.
		msg.Header.Set(jetstream.ExpectedLastSubjSeqHeader, "0")
	default:
		msg.Header.Set(jetstream.MsgIDHeader, output.ID)
	}
	p.sign(msg, output.Data)
	return p.writer.Send(ctx, msg)
}

// sign leaves out requests and refusals: they settle nothing, and any sender can cause a flood of refusals.
func (p *partition) sign(msg *nats.Msg, data events.Data) {
	switch data.(type) {
	case *events.Request, *events.Refusal:
	default:
		if key := p.worker.config.SigningKey; key != nil {
			msg.Header.Set(signing.Header, signing.Sign(key, signing.Message(msg.Subject, msg.Data)))
		}
	}
}
