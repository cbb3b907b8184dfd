package client

import (
	"context"

	"github.com/cloudevents/sdk-go/v2/event"

	"github.com/gavel/gavel/events"
)

// SendCloudEvent is Send for an event of the CloudEvents SDK. See events.FromCloudEvent for what is kept.
func (c *Client) SendCloudEvent(ctx context.Context, pipeline, sender string, e event.Event) (events.Receipt, error) {
	converted, err := events.FromCloudEvent(e)
	if err != nil {
		return events.Receipt{}, err
	}
	return c.Send(ctx, pipeline, sender, converted)
}

// PublishCloudEvent is Publish for an event of the CloudEvents SDK.
func (c *Client) PublishCloudEvent(ctx context.Context, pipeline, sender string, e event.Event) (uint64, error) {
	converted, err := events.FromCloudEvent(e)
	if err != nil {
		return 0, err
	}
	return c.Publish(ctx, pipeline, sender, converted)
}

// CloudEvent returns what was received as an event of the CloudEvents SDK.
func (s Stored[T]) CloudEvent() (event.Event, error) { return s.Event.CloudEvent() }
