package importer

import (
	"bytes"
	"strings"

	"github.com/gavel/gavel/events"
)

// addEvent reads one CloudEvent into the review that its subject names.
func (c *collector) addEvent(o object) error {
	event, err := events.Decode(nil, o.JSON())
	var data events.Data
	if err == nil {
		switch event.Type {
		case events.TypeDecision, events.TypeRequest, events.TypeClosed, events.TypeRefused:
			c.warnOnce(o.place, "the events that gavel wrote are passed over")
			return nil
		}
		data, err = event.Inbound()
	}
	if err != nil {
		if event.Subject != "" {
			c.named(event.Subject, o.place).broken = true
		}
		return o.place.Errorf("%w", err)
	}
	review := c.named(event.Subject, o.place)
	message := Message{Place: o.place, Sender: events.SenderPipeline, Data: data, event: &event}
	switch data := data.(type) {
	case *events.Opened:
		if review.opening == nil {
			review.open(message, data)
		}
		// Skip a repeat of the first opened event. Keep a different one, so that the core refuses it.
		if first := review.opening; first.Source == event.Source && first.ID == event.ID && bytes.Equal(first.Data, event.Data) {
			return nil
		}
	case *events.Verdict:
		message.Sender = data.Judge
		if data.Judge == "" {
			message.Sender = lastSegment(event.Source)
			c.warnOnce(o.place, "a verdict without a judge is counted under the last part of its source")
		}
	case *events.Answer:
		message.Sender = events.Fold(o.Get("data", "role").Text())
	}
	review.Messages = append(review.Messages, message)
	return nil
}

// open describes the review by its first opened event, wherever in the files that is.
func (r *Review) open(m Message, opened *events.Opened) {
	r.opening = m.event
	r.Opened = *opened
	r.Described = true
	r.Place = m.Place
}

func lastSegment(source string) string {
	source = strings.TrimRight(source, "/:")
	return events.Unescape(source[strings.LastIndexAny(source, "/:")+1:])
}
