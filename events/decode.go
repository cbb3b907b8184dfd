package events

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const byteOrderMark = "\ufeff"

// Decode reads a CloudEvent in structured or binary mode from a NATS message or
// an HTTP request. Header names match in any case. Its errors are refusals, and
// the event then holds whichever attributes could be read.
func Decode(header map[string][]string, body []byte) (Event, error) {
	return latest.decode(header, body, copyData)
}

func (d *dialect) decode(header map[string][]string, body []byte, data dataReader) (Event, error) {
	size := len(body)
	binary := false
	structured := false
	for name, values := range header {
		for _, value := range values {
			size += len(name) + len(value)
			binary = binary || strings.EqualFold(name, "ce-specversion")
			structured = structured || strings.EqualFold(name, "content-type") && strings.HasPrefix(Fold(value), "application/cloudevents")
		}
	}
	body = bytes.TrimPrefix(body, []byte(byteOrderMark))
	var event Event
	var err error
	if binary && !structured {
		event, err = decodeBinary(header, body)
	} else {
		event, err = d.decodeStructured(body, data)
	}
	if event.Traceparent == "" {
		event.Traceparent = headerNamed(header, "traceparent")
		event.Tracestate = headerNamed(header, "tracestate")
	}
	switch {
	case size > MaxEventBytes:
		err = TooLarge.Errorf("the event is %d bytes; the limit is %d (%d KiB)", size, MaxEventBytes, MaxEventBytes>>10)
	case tooDeep(body) || tooDeep(event.Data):
		err = TooLarge.Errorf("the JSON is nested deeper than %d levels, which is the limit", MaxNesting)
	case !utf8.Valid(body) || !utf8.Valid(event.Data):
		err = Malformed.Errorf("the event is not UTF-8; encode it as UTF-8 JSON")
	}
	return event, err
}

// headerNamed finds a header in any case. If the header is spelt in two ways, it always picks the same value.
func headerNamed(header map[string][]string, name string) (value string) {
	for key, values := range header {
		if len(values) > 0 && strings.EqualFold(key, name) {
			value = max(value, values[0])
		}
	}
	return value
}

// attributes collects a CloudEvent's context attributes in either mode.
type attributes struct {
	Event
	specversion string
}

// target returns where an attribute is kept, or nil for one that gavel ignores.
func (a *attributes) target(name string) *string {
	switch name {
	case "specversion":
		return &a.specversion
	case "id":
		return &a.ID
	case "source":
		return &a.Source
	case "type":
		return &a.Type
	case "subject":
		return &a.Subject
	case "traceparent":
		return &a.Traceparent
	case "tracestate":
		return &a.Tracestate
	}
	return nil
}

// setTime ignores a time that does not parse: it is not worth losing a vote for.
func (a *attributes) setTime(text string) { a.Time, _ = time.Parse(time.RFC3339Nano, text) }

func (a *attributes) check() error {
	for _, name := range [...]string{"specversion", "id", "source", "type"} {
		if *a.target(name) == "" {
			return Malformed.Errorf("not a CloudEvent: the %s attribute is missing; an event needs specversion, id, source, type and subject", name)
		}
	}
	if a.specversion != "1.0" {
		return Malformed.Errorf("specversion is %.20q; send CloudEvents \"1.0\"", a.specversion)
	}
	return nil
}

func (d *dialect) decodeStructured(body []byte, data dataReader) (Event, error) {
	var a attributes
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return a.Event, Malformed.Errorf("not a CloudEvent: this is a list; send each event of a batch in a message of its own")
	}
	var encoded string
	err := d.read(body, func(r *reader) {
		r.object(func(name string) {
			switch target := a.target(name); {
			case target != nil:
				*target = r.text()
			case name == "time":
				a.setTime(strings.Trim(string(r.value()), `"`))
			case name == "data":
				a.Data = data(r, a.Type, body)
			case name == "data_base64":
				encoded = r.text()
			}
		})
	})
	if err != nil {
		return a.Event, Malformed.Errorf("not a CloudEvent: %v; send a JSON event, or ce- headers with JSON data", err)
	}
	if encoded != "" {
		if a.Data != nil {
			return a.Event, Malformed.Errorf("the event has both data and data_base64; send one")
		}
		a.Data, err = base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return a.Event, Malformed.Errorf("data_base64 is not base64: %v", err)
		}
		a.Data = bytes.TrimPrefix(a.Data, []byte(byteOrderMark))
	}
	return a.Event, a.check()
}

func decodeBinary(header map[string][]string, body []byte) (Event, error) {
	a := attributes{Event: Event{Data: bytes.TrimSpace(body)}}
	// The headers are sorted, so that the same one wins every time if a header is spelt in two ways.
	for _, key := range slices.Sorted(maps.Keys(header)) {
		name, ok := strings.CutPrefix(strings.ToLower(key), "ce-")
		if !ok || len(header[key]) == 0 {
			continue
		}
		value := headerValue(header[key][0])
		if target := a.target(name); target != nil {
			*target = value
		} else if name == "time" {
			a.setTime(value)
		}
	}
	if !utf8.ValidString(a.Subject) {
		return a.Event, Malformed.Errorf("the ce-subject header is not UTF-8; percent-encode its UTF-8 bytes")
	}
	return a.Event, a.check()
}

// headerValue undoes the quoting and the percent-encoding that the bindings allow.
func headerValue(value string) string {
	if strings.HasPrefix(value, `"`) {
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
	}
	return Unescape(value)
}

func tooDeep(data []byte) bool {
	if bytes.Count(data, []byte("{"))+bytes.Count(data, []byte("[")) <= MaxNesting {
		return false
	}
	depth := 0
	quoted := false
	for i := 0; i < len(data) && depth <= MaxNesting; i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '{' || c == '['):
			depth++
		case !quoted && (c == '}' || c == ']'):
			depth--
		}
	}
	return depth > MaxNesting
}
