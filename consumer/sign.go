package consumer

import (
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/signing"
)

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
