package consumer

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// answer sends the receipt that a sender asked for. It usually does not wait for any write, because the receipt follows
// from the log alone. For an amendment it waits until that is stored, because the sender may look for it at once.
func (p *partition) answer(ctx context.Context, in *aggregate.Input, token string, result *aggregate.Result) error {
	if token == "" || in.Sender == "" || max(len(token), len(in.Sender), len(in.Key.Pipeline)) > events.MaxNameBytes {
		return nil
	}
	body, err := json.Marshal(result.Receipt)
	if err != nil {
		return err
	}
	subject := p.NS.Receipt(in.Key.Pipeline, in.Sender, token)
	send := func(context.Context) error {
		_ = p.JS.Conn().Publish(subject, body) // if the receipt is lost, the sender resends the event
		return nil
	}
	if slices.ContainsFunc(result.Outputs, isAmendment) {
		return p.writer.Then(ctx, send)
	}
	return send(ctx)
}

func isAmendment(output aggregate.Output) bool {
	switch output.Data.(type) {
	case *events.Superseded, *events.Overridden, *events.Dismissed:
		return true
	}
	return false
}
