package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/gavel/gavel/events"
)

// checkRuleRead fails if a worker accepted an event but ignored its rule, as version 1 of the core's rules does. It
// then cancels the review or seals the batch that the event opened, so that nothing passes without the rule.
func (c *Client) checkRuleRead(ctx context.Context, pipeline string, event events.Event, receipt events.Receipt) error {
	var end events.Data
	switch {
	case receipt.HasRule:
		return nil
	case event.Type == events.TypeOpened:
		end = &events.Cancelled{Reason: "the service cannot apply its rule"}
	case event.Type == events.TypeBatchOpened:
		end = &events.BatchSealed{}
	default:
		return nil
	}
	// If the latest decoder cannot read the event, it was written for the earlier rules, and so has no rule.
	if data, _ := event.Inbound(); events.RuleIn(data) == "" {
		return nil
	}
	ending, err := events.New(event.Source, rand.Text(), event.Subject, end)
	if err == nil {
		_, err = c.Publish(ctx, pipeline, events.SenderPipeline, ending)
	}
	ignored := fmt.Errorf("the service cannot apply a rule until every worker is upgraded, so %.200q is ended; finish the upgrade, and use a new id", event.Subject)
	return errors.Join(ignored, err)
}
