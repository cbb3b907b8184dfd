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
		if review.open(message, data) {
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

// open takes the review's first opened event, wherever in the files it stands,
// and any resend of it. It leaves a different one for the core to refuse.
func (r *Review) open(m Message, opened *events.Opened) (taken bool) {
	if first := r.opening; first != nil {
		return first.Source == m.event.Source && first.ID == m.event.ID && bytes.Equal(first.Data, m.event.Data)
	}
	r.opening = m.event
	r.Opened = *opened
	r.Described = true
	r.Place = m.Place
	return true
}

func lastSegment(source string) string {
	source = strings.TrimRight(source, "/:")
	return events.Unescape(source[strings.LastIndexAny(source, "/:")+1:])
}
