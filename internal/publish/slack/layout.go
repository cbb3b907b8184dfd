package slack

import (
	"cmp"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/report"
)

// view is how one event looks. Its body is the full message, and the rest is for a header or a line of a digest.
type view struct {
	icon string
	// kind names the event in a few words. A digest counts events by it.
	kind string
	// headline, if set, replaces the kind in the header.
	headline string
	title    string
	summary  string
	// routine marks an event that needs no attention. A full digest leaves those out first.
	routine bool
	body    func(*post)
}

// A new kind of event gets its layout here.
func viewOf(message publish.Message) view {
	switch data := message.Data.(type) {
	case *events.Decision:
		return decisionView(data)
	case *events.Request:
		return requestView(data)
	case *events.Closed:
		return closedView(data)
	case *events.Overridden:
		return overrideView(data)
	case *events.Dismissed:
		return dismissalView(data)
	case *events.Erased:
		return view{icon: "🔹", kind: "erased", title: data.Title, summary: "erased by " + data.By + ": " + data.Reason, body: func(*post) {}}
	case *events.Batch:
		return batchView(data)
	}
	return view{icon: "🔹", kind: string(message.Topic), summary: message.Event.Type, body: func(*post) {}}
}

func decisionView(d *events.Decision) view {
	icon, headline := report.Headline(d)
	return view{
		icon: icon, kind: report.Phrase(d.Outcome), headline: headline, title: d.Title, summary: report.Summary(d),
		routine: d.Gate == events.GatePass && !d.Degraded,
		body: func(p *post) {
			p.document(report.Brief(d))
			p.shortened = p.shortened || d.Truncated
		},
	}
}

// layOut returns an event's own message.
func layOut(message publish.Message, console console, buttons bool) *post {
	v := viewOf(message)
	review := message.Event.Subject
	title := cmp.Or(v.title, review)
	p := newPost(v.icon+" "+cmp.Or(v.headline, report.Capital(v.kind))+": "+title, v.icon+" "+wording.Clip(title, lineLength/2)+": "+v.summary)
	p.buttons = buttons
	v.body(p)
	section := "reviews"
	if message.Topic == publish.Batches {
		section = "batches"
	}
	p.footer(report.Join(" · ", message.Pipeline, review), console.page(section, message.Pipeline, review))
	return p
}
