// Package importer turns the files that users already have into reviews. It
// recognises each by its content, and judges nothing: what it reads becomes
// events, which the core accepts or refuses.
package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gavel/gavel/events"
)

// Review is what the files say about one review.
type Review struct {
	// ID is the id that the files give. If they give none, it is made from a file's name.
	ID string
	// Named says that the files gave the ID.
	Named bool
	// Place is where the review was first met.
	Place Place
	// Opened is what the files state about the review.
	Opened events.Opened
	// Described says that the files describe the review, and do not only hold verdicts on it.
	Described bool
	// Implied is the policy that goes with the files' format, and the seats and params
	// that go with their judges. Any setting that somebody states outranks it; see Fill.
	Implied events.Settings
	// Messages are the verdicts, answers and other events, in order.
	Messages []Message
	// Folders has the folder of each candidate whose package is a solution_package.json, by its id.
	Folders map[string]string

	broken  bool
	opening *events.Event
	// joined is set once the review has been merged into one from a vote table.
	joined bool
}

// Message is one event for a review, other than the one that opens it.
type Message struct {
	Place Place
	// Sender is empty for an answer that does not name its role.
	Sender string
	Data   events.Data
	// event holds the data exactly as the JSON file had it, and the source and id if the file gave them. It is nil for a table's row.
	event *events.Event
	// scan says that the verdict was read from a scanner's output.
	scan bool
}

// With returns the message with other data, and the same source and id.
func (m Message) With(data events.Data) Message {
	m.Data = data
	if m.event != nil {
		m.event = &events.Event{Source: m.event.Source, ID: m.event.ID}
	}
	return m
}

// Encode returns the message as an event about a review. It uses the given source and id
// only if the file gave none.
func (m Message) Encode(source, id, review string) (events.Event, error) {
	event := *cmp.Or(m.event, &events.Event{})
	if event.ID == "" {
		event.Source = source
		event.ID = id
	}
	if event.Data == nil {
		return events.New(event.Source, event.ID, review, m.Data)
	}
	event.Subject = review
	return event, nil
}

// Judges returns the distinct judges who gave a verdict, in order. It stops at one past the limit of seats.
func (r *Review) Judges() []string {
	var judges, folded []string
	for _, m := range r.Messages {
		name := events.Fold(m.Sender)
		if m.Data.EventType() == events.TypeVerdict && len(judges) <= events.MaxSeats && !slices.Contains(folded, name) {
			judges = append(judges, m.Sender)
			folded = append(folded, name)
		}
	}
	return judges
}

// JudgesItems reports whether any of the verdicts is on items.
func (r *Review) JudgesItems() bool {
	return r.anyVerdict(func(v *events.Verdict) bool { return len(v.Items) > 0 })
}

// VotesOnWhole reports whether any of the verdicts is a vote on the review as a whole.
func (r *Review) VotesOnWhole() bool {
	return r.anyVerdict(func(v *events.Verdict) bool {
		return !slices.Contains([]string{"", events.VerdictFailed, events.VerdictAbstain}, events.Fold(v.Verdict))
	})
}

func (r *Review) anyVerdict(matches func(*events.Verdict) bool) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool {
		v, ok := m.Data.(*events.Verdict)
		return ok && matches(v)
	})
}

// Place is a file, and where they are known a line and a field in it.
type Place struct {
	File  string
	Line  int
	Field string
}

func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if p.Field != "" {
		text += ": " + p.Field
	}
	return text
}

// Errorf returns an error that starts with the place.
func (p Place) Errorf(format string, args ...any) error {
	return fmt.Errorf("%v: %w", p, fmt.Errorf(format, args...))
}

func (p Place) at(line int) Place {
	p.Line = line
	return p
}

func (p Place) element(list string, index int) Place {
	p.Field = list + "[" + strconv.Itoa(index) + "]"
	return p
}
