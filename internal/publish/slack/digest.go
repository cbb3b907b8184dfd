package slack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/report"
)

const (
	// mostInFull is how many events of a backlog get a message of their own.
	mostInFull = 5
	// mostNamed is the longest backlog of one pipeline for which every review is named,
	// which takes about ten digests. A longer backlog gets one digest that counts its reviews.
	mostNamed = 600

	digestLines = 60
	digestSize  = maxBody - maxHeader - paragraphLength - 2*lineLength
	// countedLines is how many reviews a digest names when it cannot name all.
	countedLines = 20
)

// Plan implements publish.Planner. Slack takes one message a second, so a busy pipeline could keep a quiet one waiting
// for hours. So the events of quiet pipelines go first, each in its own message, and the rest go in digests.
func (d *Destination) Plan(backlog []publish.Message) [][]publish.Message {
	var inFull, named []publish.Message
	var counted [][]publish.Message
	// A digest has no room for buttons.
	withButtons := func(message publish.Message) bool { return d.buttons && asksPerson(message) }
	asking := lists.Filter(backlog, withButtons)
	backlog = slices.DeleteFunc(slices.Clone(backlog), withButtons)
	for _, messages := range quietestFirst(backlog) {
		switch {
		case len(inFull)+len(messages) <= mostInFull:
			inFull = append(inFull, messages...)
		case len(messages) <= mostNamed:
			named = append(named, messages...)
		default:
			counted = append(counted, messages)
		}
	}
	plan := publish.Groups(inFull, 1)
	for len(named) > 0 {
		n := fitting(named)
		plan = append(plan, named[:n])
		named = named[n:]
	}
	return slices.Concat(plan, counted, publish.Groups(slices.Concat(quietestFirst(asking)...), 1))
}

// quietestFirst divides a backlog by pipeline, and puts the pipelines with the fewest messages first.
func quietestFirst(backlog []publish.Message) [][]publish.Message {
	var pipelines [][]publish.Message
	index := map[string]int{}
	for _, message := range backlog {
		i, seen := index[message.Pipeline]
		if !seen {
			i = len(pipelines)
			pipelines = append(pipelines, nil)
			index[message.Pipeline] = i
		}
		pipelines[i] = append(pipelines[i], message)
	}
	slices.SortStableFunc(pipelines, func(a, b []publish.Message) int { return cmp.Compare(len(a), len(b)) })
	return pipelines
}

// fitting is how many of the first messages one digest can name. It is at least one.
func fitting(messages []publish.Message) int {
	size := 0
	for i, message := range messages {
		size += length(digestLine(message, true)) + 1
		if size > digestSize || i == digestLines {
			return i
		}
	}
	return len(messages)
}

// digestLine returns an event's line in a digest, already escaped.
func digestLine(message publish.Message, withPipeline bool) string {
	const titleLength = 60
	v := viewOf(message)
	name := message.Event.Subject
	if v.title != "" && v.title != name {
		name += " (" + wording.Clip(v.title, titleLength) + ")"
	}
	if withPipeline {
		name = message.Pipeline + " · " + name
	}
	return safe(v.icon+" "+name+": "+v.summary, 2*lineLength)
}

func digest(group []publish.Message, console console) *post {
	kinds := map[string]int{}
	var urgent, routine []publish.Message
	for _, message := range group {
		v := viewOf(message)
		kinds[v.kind]++
		if v.routine {
			routine = append(routine, message)
		} else {
			urgent = append(urgent, message)
		}
	}
	where := group[0].Pipeline
	pipelines := len(quietestFirst(group))
	if pipelines > 1 {
		where = wording.Count(pipelines, "pipeline")
	}
	noun := "decision"
	if slices.ContainsFunc(group, func(message publish.Message) bool { return message.Topic != publish.Decisions }) {
		noun = "update"
	}
	header := "📬 Digest: " + wording.Count(len(group), noun) + " in " + where
	p := newPost(header, header+": "+report.Counts(kinds))
	p.section("", report.Counts(kinds))

	shown := slices.Concat(urgent, routine)
	if n := fitting(shown); n < len(shown) {
		shown = shown[:min(n, countedLines)]
	}
	p.escaped("", lists.Map(shown, func(message publish.Message) string { return digestLine(message, pipelines > 1) }))
	if more := len(group) - len(shown); more > 0 {
		p.section("", fmt.Sprintf("… and %d more; gavel list shows them all.", more))
	}
	p.footer("These came faster than Slack takes messages. gavel show gives each in full.", console.home())
	return p
}
