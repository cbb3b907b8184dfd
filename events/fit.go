package events

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/events/wording"
)

// cut bounds every text, in bytes, and every list, in entries.
type cut struct{ text, list int }

// cuts are tried in order, mildest first. None shortens an id or a name, and only the last two can shorten a list of seats.
var cuts = []cut{{8000, MaxItems}, {1000, MaxItems}, {2 * MaxNameBytes, MaxItems}, {2 * MaxNameBytes, 300}, {MaxNameBytes + 8, MaxSeats}, {MaxNameBytes + 8, 20}, {MaxNameBytes + 8, 4}}

// Fit returns the event with data of at most limit bytes. If the data is larger, Fit shortens
// long texts and lists as little as it can, and sets "truncated".
func (e Event) Fit(limit int) (Event, error) {
	if e.Type == TypeDecision && len(e.Data) > limit {
		e.Data = dropUnreported(e.Data, limit)
	}
	whole := e.Data
	for _, c := range cuts {
		if len(e.Data) <= limit {
			return e, nil
		}
		if err := read(whole, func(r *reader) { e.Data = c.copy(r, nil, 0) }); err != nil {
			return e, err
		}
	}
	if len(e.Data) <= limit {
		return e, nil
	}
	// Only a sender's or a policy's own JSON can still be this large.
	var members map[string]json.RawMessage
	if err := json.Unmarshal(e.Data, &members); err != nil {
		return e, err
	}
	delete(members, "context")
	delete(members, "detail")
	// Readers need these two members, so they are emptied and not removed.
	for name, empty := range map[string]string{"settings": "{}", "items": "[]"} {
		if members[name] != nil {
			members[name] = json.RawMessage(empty)
		}
	}
	var err error
	e.Data, err = marshal(members)
	return e, err
}

// dropUnreported removes the findings that a code review set aside, last first, until the decision fits or none is left. So
// reported findings are shortened only after all the others are gone. Other policies' decisions are returned as they are.
func dropUnreported(data []byte, limit int) []byte {
	var d Decision
	if !bytes.Contains(data, []byte(`"standing":`)) || json.Unmarshal(data, &d) != nil {
		return data
	}
	excess := len(data) - limit
	for _, points := range []*[]Point{&d.Resolved, &d.Findings} {
		var kept []Point
		for _, p := range slices.Backward(*points) {
			if excess <= 0 || p.Standing == "" || p.Standing == StandingReported {
				kept = append(kept, p)
				continue
			}
			// The point was just read from JSON, so it can be written again.
			written, _ := marshal(p)
			excess -= len(written)
			d.Truncated = true
		}
		slices.Reverse(kept)
		*points = kept
	}
	shorter, err := marshal(&d)
	if err != nil || !d.Truncated {
		return data
	}
	return shorter
}

// copy appends the reader's next value to out, cut down.
func (c cut) copy(r *reader, out []byte, depth int) []byte {
	switch r.next() {
	case '"':
		return appendText(out, wording.ClipBytes(r.text(), c.text))
	case '[':
		return c.copyList(r, out, depth)
	case '{':
		return c.copyObject(r, out, depth)
	case 'n':
		r.skip()
		return append(out, "null"...)
	default:
		return append(out, r.value()...)
	}
}

func (c cut) copyList(r *reader, out []byte, depth int) []byte {
	out = append(out, '[')
	count := 0
	r.each('[', ']', "a list", func() {
		count++
		if count > c.list {
			r.skip()
			return
		}
		out = append(c.copy(r, out, depth+1), ',')
	})
	return closeWith(out, ']')
}

func (c cut) copyObject(r *reader, out []byte, depth int) []byte {
	// An object with more members than any struct has is a table, such as scores by candidate.
	const structMembers = 40
	out = append(out, '{')
	count := 0
	r.keyed(func(name string) {
		count++
		if count > max(c.list, structMembers) || depth == 0 && name == "truncated" {
			return
		}
		member := c
		if depth == 0 && name == "judges" {
			member.list = MaxSeats
		}
		out = append(member.copy(r, append(appendText(out, name), ':'), depth+1), ',')
	})
	if depth == 0 {
		out = append(out, `"truncated":true`...)
	}
	return closeWith(out, '}')
}

func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
