package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// mostColumns is the most candidates that get a column each. If there are more, each gets a row instead.
const mostColumns = 4

func presentArbitration(d *events.Decision) layout {
	detail := detailOf[arbitration.Detail](d)
	l := layout{
		kind:  heading("🏆", "Arbitration"),
		votes: tally(d, Capital),
		body:  func() []doc.Block { return arbitrationBody(d, detail) },
		brief: func() []doc.Block { return arbitrationBrief(d, detail) },
	}
	if detail.Winner != nil && detail.WinningScore != nil {
		l.result = *detail.Winner + " wins with " + outOf(*detail.WinningScore, 100)
		l.headline = wording.Clip(*detail.Winner, briefName) + " wins"
	}
	return l
}

func arbitrationPage(s *aggregate.Status) Page {
	return Page{Labels: append(lists.Map(s.Items, func(item events.Item) string { return item.ID }), arbitration.Returned)}
}

func arbitrationBrief(d *events.Decision, detail arbitration.Detail) []doc.Block {
	var candidates []doc.Line
	for _, id := range byTotal(lists.SortedKeys(detail.Scores), detail) {
		line := doc.Text(id + ": " + briefFigure(detail.Scores[id].TotalScore) + " / 100")
		if detail.Winner != nil && id == *detail.Winner {
			line = doc.Join(doc.Icon("🏆"), line)
		}
		candidates = append(candidates, line)
	}
	for _, b := range detail.Blocked {
		candidates = append(candidates, heading("🚫", Join(" — ", b.ID+": blocked", strings.Join(b.Blockers, "; "))))
	}
	var why doc.Block
	if detail.Rationale != d.Reason {
		why = doc.Section(doc.Text("Why"), doc.Paragraph(doc.Text(detail.Rationale)))
	}
	return []doc.Block{
		facts(d, scoreFact("Score", detail.WinningScore, " / 100"), scoreFact("Margin", detail.Margin, ""), fact{"Tie broken by", *cmp.Or(detail.TieBreaker, new(""))}),
		top("Candidates", manyLines, candidates, func(line doc.Line) doc.Block { return doc.Entry(line) }),
		why,
		firstStep(d),
	}
}

func arbitrationBody(d *events.Decision, detail arbitration.Detail) []doc.Block {
	ranked := rankCandidates(detail)
	breakdowns := lists.Map(ranked, func(id string) doc.Block { return scoreNotes(id, detail.Scores[id]) })
	var excluded []doc.Block
	for _, b := range detail.Blocked {
		excluded = append(excluded, doc.Entry(doc.Join(label(b.ID), doc.Text("blocked by validation")), doc.Bullets(entries(b.Blockers)...)))
	}
	for _, u := range detail.Unscored {
		excluded = append(excluded, doc.Entry(doc.Join(label(u.ID), doc.Text("no points for "+strings.Join(u.Categories, ", ")))))
	}
	return append([]doc.Block{
		doc.Section(heading("🧮", "Scores"), scoreTable(ranked, detail)),
		tieBreaker(detail),
		doc.Section(heading("📋", "Breakdown"), doc.Bullets(breakdowns...)),
		doc.Section(heading("🚫", "Not Scored"), doc.Bullets(excluded...)),
		explainedVerdicts(d, verdictStyle),
	}, pointSections(d)...)
}

// rankCandidates puts the winner first, and the others by their totals.
func rankCandidates(detail arbitration.Detail) []string {
	ranked := byTotal(detail.DevelopersScored, detail)
	if i := slices.Index(ranked, *cmp.Or(detail.Winner, new(""))); i > 0 {
		ranked = slices.Insert(slices.Delete(ranked, i, i+1), 0, *detail.Winner)
	}
	return ranked
}

func byTotal(ids []string, detail arbitration.Detail) []string {
	return slices.SortedStableFunc(slices.Values(ids), func(a, b string) int { return cmp.Compare(detail.Scores[b].TotalScore, detail.Scores[a].TotalScore) })
}

func scoreTable(ranked []string, detail arbitration.Detail) doc.Block {
	if len(ranked) == 0 {
		return doc.Block{}
	}
	var rows [][]doc.Line
	if len(ranked) > mostColumns {
		for _, id := range ranked {
			rows = append(rows, []doc.Line{doc.Text(id), doc.Text(figure(detail.Scores[id].TotalScore))})
		}
		return doc.Table([]string{"Candidate", "Total"}, rows)
	}
	for _, c := range arbitration.Categories() {
		row := []doc.Line{doc.Text(c.Title)}
		for _, id := range ranked {
			row = append(row, doc.Text(outOf(detail.Scores[id].Categories[c.Name], c.Most)))
		}
		rows = append(rows, row)
	}
	totals := []doc.Line{doc.Text("Total").Bold()}
	for _, id := range ranked {
		totals = append(totals, doc.Text(outOf(detail.Scores[id].TotalScore, 100)).Bold())
	}
	return doc.Table(append([]string{"Category"}, ranked...), append(rows, totals))
}

// scoreNotes says why a candidate got its points, where that is known.
func scoreNotes(id string, score arbitration.Score) doc.Block {
	var notes []doc.Block
	for _, c := range arbitration.Categories() {
		if note := score.Notes[c.Name]; note != "" {
			notes = append(notes, doc.Entry(doc.Join(doc.Text(c.Title+" "+outOf(score.Categories[c.Name], c.Most)+": "), doc.Words(note))))
		}
	}
	if len(notes) == 0 {
		return doc.Block{}
	}
	return doc.Entry(doc.Text(id).Bold(), doc.Bullets(notes...))
}

func tieBreaker(detail arbitration.Detail) doc.Block {
	if detail.TieBreaker == nil {
		return doc.Block{}
	}
	measure := func(value *float64, unit string) doc.Line {
		if value == nil {
			return doc.Text("not given").In(doc.Muted)
		}
		return doc.Text(figure(*value) + unit)
	}
	rows := make([][]doc.Line, len(detail.Tied))
	for i, id := range detail.Tied {
		score := detail.Scores[id]
		rows[i] = []doc.Line{doc.Text(id), doc.Text(figure(score.TotalScore)),
			measure(score.Package.SimplicityScore, ""), measure(score.Package.TestCoverage.Percent(), "%")}
	}
	return doc.Section(heading("⚖️", "Tie-Breaker Applied: "+Capital(*detail.TieBreaker)),
		doc.Table([]string{"Candidate", "Total", "Simplicity", "Coverage"}, rows))
}

func outOf(points, most float64) string { return figure(points) + "/" + figure(most) }
