package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// presentTriage shows no tally, because the votes mean something only item by item.
func presentTriage(d *events.Decision) layout {
	detail := detailOf[triage.Detail](d)
	return layout{
		kind:     heading("🗳️", "Triage"),
		result:   triageResult(detail),
		headline: "Triaged",
		counts:   []string{findingCount(d.Findings)},
		body:     func() []doc.Block { return triageBody(d, detail) },
		brief:    func() []doc.Block { return triageBrief(d, detail) },
	}
}

func triageBrief(d *events.Decision, detail triage.Detail) []doc.Block {
	routed := map[triage.Route][]string{}
	for _, item := range detail.Items {
		name := Join(": ", item.ID, wording.Clip(item.Title, briefTitle))
		routed[item.Route] = append(routed[item.Route], fmt.Sprintf("%s (%d yes, %d no)", name, item.Yes, item.No))
	}
	var dryRun doc.Block
	if detail.DryRun {
		dryRun = doc.Paragraph(doc.Text("This is a dry run: nothing will be implemented and nobody will be asked."))
	}
	return []doc.Block{
		facts(d, fact{"Blocking", strings.Join(detail.Blocking, ", ")}),
		dryRun,
		top("To implement", someLines, routed[triage.RouteImplement], textEntry),
		top("For the owner", someLines, routed[triage.RouteOwner], textEntry),
		top("For the user", someLines, routed[triage.RouteUser], textEntry),
		top("Skipped", fewLines, routed[triage.RouteSkip], textEntry),
	}
}

func triageBody(d *events.Decision, detail triage.Detail) []doc.Block {
	rows := make([][]doc.Line, len(detail.Items))
	routed := map[triage.Route][]doc.Block{}
	for i, item := range detail.Items {
		votes := doc.Textf("%d/%d", item.Yes, max(seats(d), item.Yes+item.No))
		if item.Route == triage.RouteDone {
			votes = nil
		}
		rows[i] = []doc.Line{doc.Text(item.ID), suggestionTitle(item), votes, routeWord(item)}
		routed[item.Route] = append(routed[item.Route], itemVotes(item))
	}
	return append([]doc.Block{
		doc.Table([]string{"Item", "Suggestion", "Yes", "Route"}, rows),
		doc.Section(heading("🧑‍⚖️", "For the Owner"), doc.Bullets(routed[triage.RouteOwner]...)),
		doc.Section(heading("🙋", "For the User"), doc.Bullets(routed[triage.RouteUser]...)),
		doc.Section(heading("📊", "Votes So Far"), doc.Bullets(routed[""]...)),
		doc.Fold(heading("📋", "Unanimous Votes"), doc.Bullets(append(routed[triage.RouteImplement], routed[triage.RouteSkip]...)...)),
		explainedVerdicts(d, verdictStyle),
	}, pointSections(d)...)
}

func triageResult(detail triage.Detail) string {
	text := wording.Count(len(detail.Items), "item")
	if len(detail.Blocking) > 0 {
		text += fmt.Sprintf(", %d blocking", len(detail.Blocking))
	}
	if detail.DryRun {
		text += " (dry run)"
	}
	return text
}

func suggestionTitle(item triage.RoutedItem) doc.Line {
	if item.Tag == triage.TagBlock && item.Status != triage.StatusImplemented {
		return doc.Join(doc.Words(item.Title), doc.Text(" (blocking)").In(doc.Bad))
	}
	return doc.Words(item.Title)
}

func routeWord(item triage.RoutedItem) doc.Line {
	switch item.Route {
	case triage.RouteImplement:
		return doc.Text(string(item.Route)).In(doc.Good)
	case triage.RouteOwner, triage.RouteUser:
		return doc.Text(string(item.Route)).In(doc.Warning)
	case triage.RouteDone:
		return doc.Text("already " + item.Status).In(doc.Muted)
	default:
		return doc.Text(cmp.Or(string(item.Route), "not routed")).In(doc.Muted)
	}
}

// itemVotes shows every judge's vote on an item, with the reasoning. It is empty for an item with no votes.
func itemVotes(item triage.RoutedItem) doc.Block {
	if len(item.Votes) == 0 {
		return doc.Block{}
	}
	return doc.Entry(doc.Join(doc.Text(item.ID).Bold(), doc.Words(item.Title).After(": ")), Votes(item.Votes))
}

// Votes lists the votes on a suggestion, each with its reasoning.
func Votes(votes []events.Vote) doc.Block {
	return doc.Bullets(lists.Map(votes, func(v events.Vote) doc.Block {
		word := doc.Text(upper(v.Verdict)).In(verdictStyle(v.Verdict).tone)
		return doc.Entry(doc.Join(doc.Text(v.Judge+" ("), word, doc.Text(")"), doc.Words(v.Reasoning).After(": ")))
	})...)
}
