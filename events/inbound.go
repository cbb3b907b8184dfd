package events

import (
	"bytes"
	"cmp"
)

// DecodeInbound is Decode and then Event.Inbound, with the same results. It is quicker (BenchmarkDecodeInbound),
// since it reads a verdict in the same pass as its envelope. The event's Data may share the body's memory.
func DecodeInbound(header map[string][]string, body []byte) (Event, Data, error) {
	return latest.decodeInbound(header, body)
}

func (d *dialect) decodeInbound(header map[string][]string, body []byte) (Event, Data, error) {
	var early earlyVerdict
	event, err := d.decode(header, body, early.read)
	if early.verdict != nil {
		if err == nil && event.Type == TypeVerdict && event.checkNames() == nil {
			return event, early.verdict, nil
		}
		// A single pass cannot tell an error in the envelope from one in the data, so read the event again, one step at a time.
		event, err = d.decode(header, body, copyData)
	}
	if err != nil {
		return event, nil, err
	}
	data, err := d.inbound(event)
	return event, data, err
}

// inboundData is the data of an event that is sent to gavel. If it also has a method check, that is called after read.
type inboundData interface {
	Data
	read(*reader)
}

var inboundTypes = map[string]func() inboundData{
	TypeVerdict:     func() inboundData { return new(Verdict) },
	TypeOpened:      func() inboundData { return new(Opened) },
	TypeCancelled:   func() inboundData { return new(Cancelled) },
	TypeLabel:       func() inboundData { return new(Label) },
	TypeAnswer:      func() inboundData { return new(Answer) },
	TypeOverride:    func() inboundData { return new(Override) },
	TypeDismissal:   func() inboundData { return new(Dismissal) },
	TypeBatchOpened: func() inboundData { return new(BatchOpened) },
	TypeBatchSealed: func() inboundData { return new(BatchSealed) },
}

func (d *dialect) inbound(e Event) (Data, error) {
	newData, known := inboundTypes[e.Type]
	if !known {
		return nil, Invalid.Errorf("type %.100q is not one that gavel takes; send one such as %s or %s", e.Type, TypeVerdict, TypeOpened)
	}
	if err := e.checkNames(); err != nil {
		return nil, err
	}
	raw := e.Data
	if len(raw) == 0 {
		raw = []byte("{}")
	}
	data := newData()
	if err := unmarshal(d, raw, data); err != nil {
		return nil, err
	}
	return data, nil
}

func unmarshal(d *dialect, raw []byte, data inboundData) error {
	if err := d.read(raw, data.read); err != nil {
		return err
	}
	if whole, ok := data.(interface{ check() error }); ok {
		return whole.check()
	}
	return nil
}

// A dataReader reads the data member of a structured event. eventType is empty if the type comes after the data.
type dataReader func(r *reader, eventType string, body []byte) []byte

func copyData(r *reader, _ string, _ []byte) []byte { return r.raw() }

// earlyVerdict is a dataReader that parses a verdict without copying it first. It copies any other data.
type earlyVerdict struct{ verdict *Verdict }

func (e *earlyVerdict) read(r *reader, eventType string, body []byte) []byte {
	e.verdict = nil
	if eventType != TypeVerdict || r.next() != '{' {
		return r.raw()
	}
	start := r.decoder.InputOffset()
	e.verdict = new(Verdict)
	e.verdict.read(r)
	end := r.decoder.InputOffset()
	return bytes.TrimLeft(body[start:end:end], ": \t\r\n")
}

func (e Event) checkNames() error {
	if e.Subject == "" {
		return Invalid.Errorf("the subject attribute is missing; set it to the review id")
	}
	return cmp.Or(CheckName("the subject attribute (the review id)", e.Subject), CheckName("the id attribute", e.ID))
}

// unmarshalAnew clears data, and reads it by the latest rules.
func unmarshalAnew[T any, P interface {
	*T
	inboundData
}](raw []byte, data P) error {
	*data = *new(T)
	return unmarshal(latest, raw, data)
}
