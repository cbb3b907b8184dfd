package slack

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
)

func requestView(r *events.Request) view {
	kind := "waiting for the " + string(r.Role)
	ids := lists.Map(r.Items, func(item events.RequestItem) string { return item.Item.ID })
	return view{icon: "❓", kind: kind, title: r.Title, summary: report.Join(" · ", kind, strings.Join(ids, ", ")), body: func(p *post) { requestBody(p, r) }}
}

func requestBody(p *post, r *events.Request) {
	p.section("The last answer was sent back", r.Problem)
	if r.Stage > 0 && r.Role == events.RoleUser {
		underReview(p, r.Context)
	}
	within := ""
	if r.Timeout > 0 {
		within = r.Timeout.String()
	}
	for _, item := range r.Items[:min(len(r.Items), someLines)] {
		p.divider()
		p.section("", report.Join(": ", item.Item.ID, describe(item.Item)))
		p.list("", someLines, lists.Map(item.Votes, func(v events.Vote) string {
			return report.Join(" — ", report.VerdictIcon(v.Verdict)+" "+report.Join(": ", v.Judge, v.Verdict), v.Reasoning)
		}))
		p.choices(r, item.Item.ID)
	}
	if more := len(r.Items) - someLines; more > 0 {
		p.section("", "… and "+wording.Count(more, "more item"))
	}
	p.facts(fact{"Choices", strings.Join(r.Choices, ", ")}, fact{"Answer within", within})
	if r.Role == events.RoleVerifier || (r.Role == events.RoleUser || r.Role == events.RoleOwner) && !p.offers(r) {
		p.section("", "➡️ To answer, run gavel inbox.")
	}
	p.shortened = p.shortened || r.Truncated
}

// underReview shows the start of what a person must decide on, and says where the rest is.
func underReview(p *post, context json.RawMessage) {
	parts := report.UnderReview(context)
	cut := len(parts) > someLines
	for _, part := range parts[:min(len(parts), someLines)] {
		text := report.Join(": ", part.Name, part.Text)
		p.section("", text)
		cut = cut || length(text) > paragraphLength
	}
	if cut {
		p.section("", "This is only the start of what is under review. To read all of it, run gavel inbox.")
	}
}

// describe finds what an item is about. Its fields are the pipeline's own, so any may be absent or of another type.
func describe(item events.Item) string {
	var fields struct{ Title, Summary, Suggestion, Description, Text string }
	_ = json.Unmarshal(item.Fields, &fields)
	return cmp.Or(fields.Title, fields.Summary, fields.Suggestion, fields.Description, fields.Text)
}

func closedView(c *events.Closed) view {
	counts := report.Counts(c.Summary.ByStatus)
	v := view{icon: report.GateIcon(c.Gate), kind: "closed", title: c.Title, summary: report.Join(" · ", "closed", counts), routine: c.Gate == events.GatePass}
	v.body = func(p *post) {
		p.facts(fact{"Gate", string(c.Gate)}, fact{"Items", counts})
		p.list("", 2*manyLines, lists.Map(c.Items, func(item events.ClosedItem) string {
			return report.Join(" — ", report.VerdictIcon(item.Status)+" "+item.ID+": "+report.Join(" · ", report.ItemStatus(item), item.By), item.Reasoning)
		}))
		p.shortened = p.shortened || c.Truncated
	}
	return v
}
