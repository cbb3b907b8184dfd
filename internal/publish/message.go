package publish

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Topic is a kind of event that a publisher can carry. It is the word in a publisher's events filter.
type Topic string

// The topics.
const (
	Decisions  Topic = "decision"
	Requests   Topic = "request"
	Closings   Topic = "closed"
	Overrides  Topic = "override"
	Dismissals Topic = "dismissal"
	Batches    Topic = "batch"
	Erasures   Topic = "erasure"
)

// topicSpec says where a topic's events are stored and what their data is.
type topicSpec struct {
	topic Topic
	// kind is the second token of the subject, which several topics may share.
	kind   string
	stream func(events.Namespace) string
	data   func() events.Data
}

// A new kind of event needs a row here. Webhooks and blobs then carry it, and
// Slack posts a plain notice until it is given a layout of its own.
var topics = []topicSpec{
	{Decisions, "decision", events.Namespace.DecisionStream, func() events.Data { return new(events.Decision) }},
	{Requests, "request", events.Namespace.NoticeStream, func() events.Data { return new(events.Request) }},
	{Closings, "closed", events.Namespace.NoticeStream, func() events.Data { return new(events.Closed) }},
	{Overrides, "amended", events.Namespace.NoticeStream, func() events.Data { return new(events.Overridden) }},
	{Dismissals, "amended", events.Namespace.NoticeStream, func() events.Data { return new(events.Dismissed) }},
	{Batches, "batch", events.Namespace.NoticeStream, func() events.Data { return new(events.Batch) }},
	{Erasures, "amended", events.Namespace.NoticeStream, func() events.Data { return new(events.Erased) }},
}

// Topics lists every topic.
func Topics() []Topic {
	return lists.Map(topics, func(spec topicSpec) Topic { return spec.topic })
}

// streams lists the streams that publishers read, decisions first.
func streams(namespace events.Namespace) []string {
	return lists.AppendNew(nil, lists.Map(topics, func(spec topicSpec) string { return spec.stream(namespace) })...)
}

// Message is one stored event on its way to a destination.
type Message struct {
	Topic    Topic
	Pipeline string
	Event    events.Event
	// Data is the event's data, such as an *events.Decision.
	Data events.Data
	// Body is the CloudEvent in structured mode, exactly as it is stored.
	Body []byte

	place place
	// readAt is when the event was last known to be in its stream.
	readAt time.Time
	// retried says that the event is parked, and an operator has asked for it to be retried.
	retried bool
}

// place is where an event is stored.
type place struct {
	stream   string
	sequence uint64
}

// Read decodes a stored event. After an error, the message holds what could be read.
func Read(subject string, body []byte) (Message, error) {
	message := Message{Body: body, readAt: time.Now()}
	if tokens := strings.SplitN(subject, ".", 4); len(tokens) == 4 {
		message.Topic = Topic(tokens[1])
		message.Pipeline = tokens[2]
	}
	// events.Decode is not used, because its size limit is for what is sent to gavel, and a decision may be larger.
	if err := message.Event.UnmarshalJSON(body); err != nil {
		message.Event.Subject = events.Unescape(subject[strings.LastIndexByte(subject, '.')+1:])
		return message, err
	}
	if message.Event.Type == events.TypeSuperseded {
		return message, nil // it is in no topic, so no filter passes it
	}
	i := slices.IndexFunc(topics, func(spec topicSpec) bool { return spec.data().EventType() == message.Event.Type })
	if i < 0 {
		return message, fmt.Errorf("publishers carry no events of the type %.200q", message.Event.Type)
	}
	message.Topic = topics[i].topic
	message.Data = topics[i].data()
	return message, message.Event.DataAs(message.Data)
}
