package publish

import (
	"slices"

	"github.com/gavel/gavel/events"
)

// Filter chooses a publisher's events. An event must pass every field that is set. A field is ignored for an event that
// has no such value: a request has no gate, and only a decision has an outcome or can be degraded.
type Filter struct {
	// Topics defaults to Decisions alone.
	Topics    []Topic
	Pipelines []string
	Outcomes  []string
	Gates     []events.Gate
	Degraded  *bool
	// Quiet leaves out the decisions in a batch, and those of attempts that a later one cancelled.
	Quiet bool
}

func (f Filter) topics() []Topic {
	if len(f.Topics) == 0 {
		return []Topic{Decisions}
	}
	return f.Topics
}

func (f Filter) passes(message Message) bool {
	if !allows(f.topics(), message.Topic) || !allows(f.Pipelines, message.Pipeline) {
		return false
	}
	switch data := message.Data.(type) {
	case *events.Decision:
		if f.Quiet && (data.Batch != "" || data.SupersededBy != "") {
			return false
		}
		return allows(f.Outcomes, data.Outcome) && allows(f.Gates, data.Gate) && (f.Degraded == nil || *f.Degraded == data.Degraded)
	case *events.Overridden:
		// An override goes to the publishers that match either the old gate or the new one.
		return allows(f.Gates, data.Gate) || allows(f.Gates, data.DecidedGate)
	case *events.Batch:
		return len(f.Gates) == 0 || slices.ContainsFunc(f.Gates, func(gate events.Gate) bool { return data.Gates[gate] > 0 })
	case *events.Closed:
		return allows(f.Gates, data.Gate)
	}
	return true
}

func allows[T comparable](list []T, value T) bool {
	return len(list) == 0 || slices.Contains(list, value)
}

// subjects returns the part of the filter that the server can apply to a
// stream, or nothing if the publisher does not read that stream.
func (f Filter) subjects(namespace events.Namespace, stream string) []string {
	pipelines := f.Pipelines
	if len(pipelines) == 0 {
		pipelines = []string{""}
	}
	var subjects []string
	for _, spec := range topics {
		if spec.stream(namespace) != stream || !allows(f.topics(), spec.topic) {
			continue
		}
		for _, pipeline := range pipelines {
			subjects = append(subjects, namespace.Filter(spec.kind, pipeline))
		}
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}
