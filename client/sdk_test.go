package client_test

import (
	"testing"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

func TestEventsOfTheSDKAreSentAndReceived(t *testing.T) {
	c := inprocesstest.Start(t, oneSeat).Client
	sent := event.New()
	sent.SetID("1")
	sent.SetSource("urn:test")
	sent.SetType(events.TypeVerdict)
	sent.SetSubject("pr-42")
	check(sent.SetData(event.ApplicationJSON, vote("reject")))
	must(c.PublishCloudEvent(t.Context(), "p", "gpt-4.1", sent))
	if receipt := must(c.SendCloudEvent(t.Context(), "p", "gpt-4.1", sent)); receipt.Effect != events.Duplicate {
		t.Errorf("the same event again gave %+v", receipt)
	}
	if _, err := c.SendCloudEvent(t.Context(), "p", "gpt-4.1", event.New()); err == nil {
		t.Error("an event without attributes was sent")
	}
	for stored, err := range c.Decisions(t.Context(), "p", client.FromStart) {
		check(err)
		received := must(stored.CloudEvent())
		var decision events.Decision
		check(received.DataAs(&decision))
		if received.Type() != events.TypeDecision || received.Subject() != "pr-42" || decision.Gate != events.GateFail {
			t.Errorf("got %s", received)
		}
		break
	}
}
