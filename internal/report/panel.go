package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

func presentPanel(d *events.Decision) layout {
	detail := detailOf[panel.Detail](d)
	return layout{
		kind:     heading("🎯", "Feature Review"),
		result:   Phrase(string(detail.Consensus)),
		votes:    tally(d, Capital),
		asked:    staging(d, detail.Stage, detail.Asked),
		ownOrder: true,
		body:     func() []doc.Block { return panelBody(d) },
		brief:    func() []doc.Block { return panelBrief(d, detail) },
	}
}

func panelBrief(d *events.Decision, detail panel.Detail) []doc.Block {
	figures := facts(d, votesFact(d), fact{"Consensus", Phrase(string(detail.Consensus))}, fact{"Vetoed by", strings.Join(detail.VetoedBy, ", ")},
		fact{"Asked", staging(d, detail.Stage, detail.Asked)})
	return slices.Concat([]doc.Block{figures}, topFindings(d), []doc.Block{
		firstStep(d),
		topJudges(d, verdictStyle),
		top("Suggestions", fewLines, d.Suggestions, func(p events.Point) doc.Block { return pointEntry(events.Point{Title: p.Title, Judges: p.Judges}) }),
		top("Strengths", fewLines, d.Strengths, func(p events.Point) doc.Block { return textEntry(p.Title) }),
		whereDetailsAre(d),
	})
}

// panelBody starts with what the author has to do, and names each finding once.
func panelBody(d *events.Decision) []doc.Block {
	pressing, others := partition(d.Findings, func(p events.Point) bool { return p.MustFix || p.Priority.Rank() >= events.High.Rank() })
	title := heading("🔴", "Must Address Before Implementation")
	suggestionTitle := "Recommended Improvements"
	praised := d.Strengths
	switch {
	case d.Outcome == panel.Rejected:
		title = heading("🔴", "Critical Issues Requiring Redesign")
		suggestionTitle = "Recommended Approach"
		// For a rejected proposal, list only the strengths that several judges name. A single judge's praise still appears in its verdict.
		praised = lists.Filter(praised, func(p events.Point) bool { return len(p.Judges) > 1 })
	case !slices.ContainsFunc(pressing, mustFix):
		title = heading("🟡", "Address While Building")
	}
	concernTitle := "Key Concerns"
	if len(pressing) > 0 {
		concernTitle = "Other Concerns"
	}
	steps := slices.DeleteFunc(slices.Clone(d.NextSteps), func(step string) bool { return len(pressing) > 0 && namesFinding(step) })
	// The first step is the advice in a few words, and the others explain it.
	var advice doc.Line
	if hasResult(d) && len(steps) > 0 {
		look := outcomeStyle(d.Outcome, d.Gate, panel.NeedsRevision)
		advice = doc.Join(doc.Icon(look.icon), doc.Words(steps[0])).Bold().In(look.tone)
		steps = steps[1:]
	}
	return []doc.Block{
		revision(d, "below"),
		doc.Section(title, doc.Numbers(findings(d, pressing)...)),
		nextSteps(advice, steps),
		verdicts(d, verdictStyle),
		doc.Fold(heading("📋", "Detailed Analysis"),
			doc.Section(heading("⚠️", concernTitle), doc.Bullets(lists.Map(others, concern)...)),
			suggestions(d, suggestionTitle),
			strengths(praised),
		),
		dismissed(d),
	}
}

// namesFinding reports whether one of the panel's next steps only repeats a critical or high finding.
func namesFinding(step string) bool {
	leads := []string{"Address: ", "Resolve: ", "While building, address: ", "Then take the "}
	return slices.ContainsFunc(leads, func(lead string) bool { return strings.HasPrefix(step, lead) })
}

// concern shows a finding that need not be fixed, under its theme.
func concern(p events.Point) doc.Block {
	line := doc.Join(theme(cmp.Or(p.Theme, "general")), attribution(p), doc.Text(": "), doc.Words(p.Title), placeAndChange(p))
	return doc.Entry(line, doc.Bullets(sourceNotes(p)...))
}
