package aggregate

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// evidence is the events that a review has accepted.
type evidence struct {
	events []accepted
	traces []Trace
}

// accepted is what is kept of one event.
type accepted struct {
	sequence uint64
	sender   string
	hash     [sha256.Size]byte
}

func (e *evidence) add(in *Input) {
	// An OpenTelemetry span keeps no more links than this.
	const maxTraces = 128
	e.events = append(e.events, accepted{in.Sequence, in.Sender, in.hash})
	if trace := in.trace(); trace.Parent != "" && len(e.traces) < maxTraces {
		e.traces = append(e.traces, trace)
	}
}

// inherit puts these judges' events from an earlier attempt before the review's own.
func (e *evidence) inherit(earlier *evidence, judges []string) {
	inherited := lists.Filter(earlier.events, func(x accepted) bool { return slices.ContainsFunc(judges, sameName(x.sender)) })
	e.events = append(inherited, e.events...)
}

func (e *evidence) sequences() []uint64 {
	return lists.Map(e.events, func(x accepted) uint64 { return x.sequence })
}

// digest is the SHA-256 of the events' own SHA-256s, in log order.
func (e *evidence) digest() string {
	sum := sha256.New()
	for _, x := range e.events {
		sum.Write(x.hash[:])
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// senders remembers each sender's accepted events, so that a resend is recognised.
type senders []sender

type sender struct {
	name string
	sent []sent
}

// of returns a sender's events, or nil. A review has few senders, so a list is quicker than a map.
func (s senders) of(name string) *[]sent {
	for i := range s {
		if sameName(name)(s[i].name) {
			return &s[i].sent
		}
	}
	return nil
}

type sent struct {
	source, id, kind string
	sequence         uint64
	// Only a sender's latest event keeps its data; earlier ones keep a fingerprint.
	// Most senders send one event, so most fingerprints are never computed.
	data        events.Data
	fingerprint [sha256.Size]byte
}

func (s *senders) add(in *Input) {
	event := sent{source: in.Event.Source, id: in.Event.ID, kind: in.Event.Type, sequence: in.Sequence, data: in.Data}
	list := s.of(in.Sender)
	if list == nil {
		*s = append(*s, sender{in.Sender, []sent{event}})
		return
	}
	last := &(*list)[len(*list)-1]
	last.fingerprint = fingerprint(last.data)
	last.data = nil
	*list = append(*list, event)
}

// seen reports whether the input is a resend. It refuses an id that was used for other data, and a sender past its limit.
func (s *senders) seen(in *Input) (bool, error) {
	list := s.of(in.Sender)
	if list == nil {
		return false, nil
	}
	for _, earlier := range *list {
		if earlier.id != in.Event.ID || earlier.source != in.Event.Source {
			continue
		}
		if earlier.data != nil {
			earlier.fingerprint = fingerprint(earlier.data)
		}
		if earlier.kind != in.Event.Type || earlier.fingerprint != fingerprint(in.Data) {
			return false, events.Invalid.Errorf("id %q was used at sequence %d with different data; give a new event a new id", in.Event.ID, earlier.sequence)
		}
		return true, nil
	}
	if len(*list) >= events.MaxEventsPerSeat {
		return false, events.TooLarge.Errorf("the review has accepted %d events from this sender, which is the limit", events.MaxEventsPerSeat)
	}
	return false, nil
}

// fingerprint is the same for the same data, whatever its spacing, order or spelling.
func fingerprint(data events.Data) [sha256.Size]byte {
	// The data was read from JSON, so it can be written as JSON.
	text, _ := jsonv2.Marshal(data, jsontext.AllowInvalidUTF8(true))
	_ = (*jsontext.Value)(&text).Canonicalize(jsontext.AllowInvalidUTF8(true))
	return sha256.Sum256(text)
}
