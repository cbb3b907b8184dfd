package aggregate

import (
	"cmp"
	"encoding/hex"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
)

// Output is an event that gavel must write. It is for drivers, not for users, except in tests with a Script.
type Output struct {
	// ID never changes and is never reused.
	ID   string
	Key  Key
	Time time.Time
	// Data is one of the types of package events that gavel writes. It must not be changed.
	Data events.Data
	// Traces are those of the events that led to it, oldest first.
	Traces []Trace
}

// Trace is the W3C trace context that an event came with. It is for drivers, not for users.
type Trace struct{ Parent, State string }

// Subject returns where the output is stored.
func (o Output) Subject(ns events.Namespace) string {
	switch data := o.Data.(type) {
	case *events.Request:
		return ns.Request(o.Key.Pipeline, data.Role, o.Key.Review)
	case *events.Closed:
		return ns.Closed(o.Key.Pipeline, o.Key.Review)
	case *events.Superseded, *events.Overridden, *events.Dismissed, *events.Erased:
		return ns.Amended(o.Key.Pipeline, o.Key.Review)
	case *events.Batch:
		return ns.Batch(o.Key.Pipeline, o.Key.Review)
	case *events.Refusal:
		return ns.Refused(data.Pipeline, data.Sender)
	default:
		return ns.Decision(o.Key.Pipeline, o.Key.Review)
	}
}

// Event returns the output as a CloudEvent. It may be too large for one message; see events.Event.Fit.
func (o Output) Event() (events.Event, error) {
	event, err := events.New("urn:gavel:"+events.Escape(o.Key.Pipeline), o.ID, o.Key.Review, o.Data)
	event.Time = o.Time
	if len(o.Traces) > 0 {
		last := o.Traces[len(o.Traces)-1]
		event.Traceparent = last.Parent
		event.Tracestate = last.State
	}
	return event, err
}

func (s *step) emit(name string, data events.Data) {
	r := s.review
	s.result.Outputs = append(s.result.Outputs, Output{ID: r.outputID(name), Key: r.key, Time: s.in.Time, Data: data, Traces: r.evidence.traces})
}

func (r *Review) outputID(name string) string { return r.attempt + "-" + name }

// refuse emits a refusal. It clips what the sender wrote, which may be past every limit.
func (s *step) refuse(cause error) *events.Refusal {
	const maxMessage = 2000
	in := s.in
	refusal := events.AsRefusal(cause)
	refusal.Message = clip(refusal.Message, maxMessage)
	refusal.Sequence = in.Sequence
	refusal.Pipeline = clip(in.Key.Pipeline, events.MaxNameBytes)
	refusal.Review = clip(in.Event.Subject, events.MaxNameBytes)
	refusal.Source = clip(in.Event.Source, maxMessage)
	refusal.ID = clip(in.Event.ID, events.MaxNameBytes)
	// The sender ends the refusal's subject, and a subject cannot end in an empty token.
	refusal.Sender = cmp.Or(clip(in.Sender, events.MaxNameBytes), " ")
	output := Output{ID: in.name() + "-refused", Key: Key{refusal.Pipeline, refusal.Review}, Time: in.Time, Data: refusal}
	if trace := in.trace(); trace.Parent != "" {
		output.Traces = []Trace{trace}
	}
	s.result.Outputs = append(s.result.Outputs, output)
	return refusal
}

// name is unique to the entry, because its hash covers its sequence and stored time.
func (in *Input) name() string { return hex.EncodeToString(in.hash[:12]) }

// trace drops a context that is longer than the W3C format allows.
func (in *Input) trace() Trace {
	const maxParent, maxState = 128, 512
	if len(in.Event.Traceparent) > maxParent || len(in.Event.Tracestate) > maxState {
		return Trace{}
	}
	return Trace{in.Event.Traceparent, in.Event.Tracestate}
}

// clip cuts a text to a number of bytes. Unlike wording.ClipBytes it adds no ellipsis, and it repairs invalid UTF-8.
func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "\ufffd")
}
