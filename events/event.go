package events

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
)

// ContentType is the media type of an event in structured mode.
const ContentType = "application/cloudevents+json"

// Event is a CloudEvent 1.0 with JSON data. It marshals to structured mode.
type Event struct {
	ID     string
	Source string
	Type   string
	// Subject is the review id, or for a batch's own events the batch's id.
	Subject string
	// Time is informative: only the time at which the server stored an event decides anything.
	Time        time.Time
	Traceparent string
	Tracestate  string
	Data        json.RawMessage
}

// New returns an event about a review. A resend must keep its source and id.
func New(source, id, review string, data Data) (Event, error) {
	raw, err := marshalData(data)
	if err != nil {
		return Event{}, fmt.Errorf("encode %s: %w", data.EventType(), err)
	}
	// A verdict with no word needs "findings": [] to mean that nothing was found, but omitempty drops the empty list. Put it back.
	if v, ok := data.(*Verdict); ok && v != nil && v.Verdict == "" && v.Findings != nil && len(v.Findings) == 0 {
		raw = joinObjects([]byte(`{"findings":[]}`), raw)
	}
	return Event{ID: id, Source: source, Type: data.EventType(), Subject: review, Data: raw}, nil
}

// MarshalJSON writes the event in structured mode. Data is copied in as it is.
func (e Event) MarshalJSON() ([]byte, error) { return e.AppendJSON(nil), nil }

// AppendJSON appends what MarshalJSON returns.
func (e Event) AppendJSON(out []byte) []byte {
	const attributeNames = 200
	out = slices.Grow(out, attributeNames+len(e.ID)+len(e.Source)+len(e.Subject)+len(e.Data))
	out = append(out, `{"specversion":"1.0"`...)
	attribute := func(name, value string) {
		if value != "" {
			out = appendText(append(appendText(append(out, ','), name), ':'), value)
		}
	}
	attribute("id", e.ID)
	attribute("source", e.Source)
	attribute("type", e.Type)
	attribute("subject", e.Subject)
	if !e.Time.IsZero() {
		attribute("time", e.Time.UTC().Format(time.RFC3339Nano))
	}
	attribute("traceparent", e.Traceparent)
	attribute("tracestate", e.Tracestate)
	if len(e.Data) > 0 {
		attribute("datacontenttype", "application/json")
		out = append(out, `,"data":`...)
	}
	return append(append(out, e.Data...), '}')
}

// UnmarshalJSON reads an event in structured mode.
func (e *Event) UnmarshalJSON(data []byte) (err error) {
	*e, err = latest.decodeStructured(data, copyData)
	return err
}

// Inbound returns the data of an event that is sent to gavel: a *Verdict,
// *Opened, *Cancelled, *Label, *Answer, *Override, *Dismissal, *BatchOpened or
// *BatchSealed. Its errors are refusals.
func (e Event) Inbound() (Data, error) { return latest.inbound(e) }

// DataAs reads the event's data into data, which must be of the event's type.
func (e Event) DataAs(data Data) error {
	if e.Type != data.EventType() {
		return fmt.Errorf("the event is a %.100q, not a %s", e.Type, data.EventType())
	}
	if err := jsonv2.Unmarshal(e.Data, data, lenient); err != nil {
		return fmt.Errorf("read %s: %w", e.Type, err)
	}
	return nil
}

// Update returns the data of a decision or an amendment: a *Decision, *Overridden, *Superseded,
// *Dismissed or *Erased. It returns nil for any other type, which a newer gavel may have written.
func (e Event) Update() (Data, error) {
	for _, data := range []Data{new(Decision), new(Overridden), new(Superseded), new(Dismissed), new(Erased)} {
		if data.EventType() == e.Type {
			return data, e.DataAs(data)
		}
	}
	return nil, nil
}
