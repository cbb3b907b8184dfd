package events

import (
	"encoding/json"
	"fmt"

	"github.com/cloudevents/sdk-go/v2/event"
	"github.com/cloudevents/sdk-go/v2/types"
)

// CloudEvent returns the event as the CloudEvents SDK's type. It fails for an
// event that gavel tolerates and the SDK does not, such as one whose source is no URI reference.
func (e Event) CloudEvent() (event.Event, error) {
	out := event.New()
	out.SetID(e.ID)
	out.SetSource(e.Source)
	out.SetType(e.Type)
	out.SetSubject(e.Subject)
	out.SetTime(e.Time)
	if e.Traceparent != "" {
		out.SetExtension("traceparent", e.Traceparent)
	}
	if e.Tracestate != "" {
		out.SetExtension("tracestate", e.Tracestate)
	}
	if len(e.Data) > 0 {
		// SetData would write bytes as data_base64.
		out.SetDataContentType(event.ApplicationJSON)
		out.DataEncoded = e.Data
	}
	if err := out.Validate(); err != nil {
		return event.Event{}, fmt.Errorf("the event is not valid for the CloudEvents SDK: %w", err)
	}
	return out, nil
}

// FromCloudEvent converts an event of the CloudEvents SDK, whose data must be JSON.
// Of its extensions, only traceparent and tracestate are kept. Its errors are refusals.
func FromCloudEvent(in event.Event) (Event, error) {
	if err := in.Validate(); err != nil {
		return Event{}, Malformed.Errorf("not a CloudEvent: %v", err)
	}
	if len(in.Data()) > 0 && !json.Valid(in.Data()) {
		return Event{}, Malformed.Errorf("the event's data is not JSON; set it with SetData(%q, value)", event.ApplicationJSON)
	}
	// An extension that is absent, or is not text, is no trace context.
	traceparent, _ := types.ToString(in.Extensions()["traceparent"])
	tracestate, _ := types.ToString(in.Extensions()["tracestate"])
	return Event{
		ID: in.ID(), Source: in.Source(), Type: in.Type(), Subject: in.Subject(), Time: in.Time(),
		Traceparent: traceparent, Tracestate: tracestate, Data: in.Data(),
	}, nil
}
