package events

import (
	"encoding/json"
	"slices"
)

// Opened is the data of gavel.review.opened.v1. Its settings override the pipeline's, field by field.
type Opened struct {
	Settings
	Title string `json:"title,omitempty"`
	// Items are the suggestions or candidates under review.
	Items []Item `json:"items,omitempty"`
	// Context is what is under review. It is passed on to agents.
	Context json.RawMessage `json:"context,omitzero"`
	// Changes are the lines under review. The code_review policy sets aside the findings that are elsewhere.
	Changes *Changes `json:"changes,omitempty"`
	// Previous are the findings of the review that this one revises.
	Previous []Point `json:"previous,omitempty"`
	// Supersedes is the id of the attempt that this one replaces. Its findings fill Previous.
	Supersedes string `json:"supersedes,omitempty"`
	// Revision is the version under review, such as a commit. An attempt inherits the votes of the one that it
	// supersedes, if both state the same revision and have the same policy.
	Revision string `json:"revision,omitempty"`
	// Batch is the id of the open batch that the review joins.
	Batch string `json:"batch,omitempty"`
}

// EventType implements Data.
func (*Opened) EventType() string { return TypeOpened }

// MarshalJSON writes the settings and the rest as one object.
func (o Opened) MarshalJSON() ([]byte, error) {
	// A struct with an UnmarshalJSON of its own cannot be inlined, so the settings are converted to a type without one.
	type Plain Settings
	return marshal(struct {
		Plain
		Title      string          `json:"title,omitempty"`
		Items      []Item          `json:"items,omitempty"`
		Context    json.RawMessage `json:"context,omitzero"`
		Changes    *Changes        `json:"changes,omitempty"`
		Previous   []Point         `json:"previous,omitempty"`
		Supersedes string          `json:"supersedes,omitempty"`
		Revision   string          `json:"revision,omitempty"`
		Batch      string          `json:"batch,omitempty"`
	}{Plain(o.Settings), o.Title, o.Items, o.Context, o.Changes, o.Previous, o.Supersedes, o.Revision, o.Batch})
}

// UnmarshalJSON reads the data tolerantly.
func (o *Opened) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, o) }

func (o *Opened) read(r *reader) {
	r.members(r.dialect.openedMembers, func(name string) {
		switch name {
		case "title":
			o.Title = r.text()
		case "items":
			o.Items = list(r, name, MaxItems, readItem)
		case "context":
			o.Context = r.raw()
		case "changes":
			o.Changes = readChanges(r)
		case "previous":
			o.Previous = list(r, name, MaxSeats*MaxFindings, readPrevious)
			o.Previous = slices.DeleteFunc(o.Previous, func(p Point) bool { return p.Title == "" })
		case "supersedes":
			o.Supersedes = r.name()
		case "revision":
			o.Revision = r.name()
		case "batch":
			o.Batch = r.name()
		default:
			o.readField(r, name)
		}
	})
}

// readPrevious reads a merged finding of an earlier decision, or a plain string.
func readPrevious(r *reader) Point {
	if r.next() != '{' {
		return Point{Title: r.text()}
	}
	value := r.value()
	point, err := r.dialect.point(value)
	if err != nil || point.Title == "" {
		r.mismatch("a finding with a title, as a decision has them", value)
	}
	return point
}

// Cancelled is the data of gavel.review.cancelled.v1.
type Cancelled struct {
	Reason string `json:"reason,omitempty"`
}

// EventType implements Data.
func (*Cancelled) EventType() string { return TypeCancelled }

// UnmarshalJSON reads the data tolerantly.
func (c *Cancelled) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, c) }

func (c *Cancelled) read(r *reader) {
	r.members([]string{"reason"}, func(string) { c.Reason = r.text() })
}

// Label is the data of gavel.label.v1: what the right verdict turned out to be.
type Label struct {
	Label string `json:"label"`
	// Disputed says that the review was picked for labelling because its judges disagreed, so it is not part of a random sample.
	Disputed bool `json:"disputed,omitzero"`
}

// EventType implements Data.
func (*Label) EventType() string { return TypeLabel }

// UnmarshalJSON reads the data tolerantly.
func (l *Label) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, l) }

func (l *Label) read(r *reader) {
	r.members(r.dialect.labelMembers, func(name string) {
		switch name {
		case "label":
			l.Label = r.word()
		case "disputed":
			l.Disputed = r.optionalFlag()
		}
	})
}

func (l *Label) check() error { return CheckName("label", l.Label) }
