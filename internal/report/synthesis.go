package report

import (
	"slices"

	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

func presentSynthesis(d *events.Decision) layout {
	detail := detailOf[synthesis.Detail](d)
	l := layout{
		kind:   heading("🧭", "Committee Review"),
		votes:  tally(d, Capital),
		counts: votesAndFindings(d),
		body:   func() []doc.Block { return synthesisBody(d, detail) },
		brief:  func() []doc.Block { return synthesisBrief(d, detail) },
	}
	if detail.Score != nil {
		l.result = outOf(*detail.Score, 10)
	}
	return l
}

func synthesisBrief(d *events.Decision, detail synthesis.Detail) []doc.Block {
	return []doc.Block{
		facts(d, scoreFact("Score", detail.Score, " / 10"), scoreFact("Aim alignment", detail.AimGrade, " / 10"), votesFact(d)),
		doc.Section(doc.Text("Summary"), doc.Paragraph(doc.Text(detail.ExecutiveSummary))),
		top("What is concerning", someLines, detail.WhatIsConcerning, textEntry),
		top("What is good", fewLines, detail.WhatIsGood, textEntry),
		top("Key quotes", fewLines, detail.KeyQuotes, func(q synthesis.Quote) doc.Block {
			return doc.Quote(doc.Paragraph(doc.Textf("“%s” — %s", wording.Clip(q.Quote, briefQuote), q.Judge)))
		}),
		top("Limitations", fewLines, detail.Limitations, textEntry),
		firstStep(d),
	}
}

func synthesisBody(d *events.Decision, detail synthesis.Detail) []doc.Block {
	must, others := partition(d.Findings, mustFix)
	return []doc.Block{
		bar(detail),
		doc.Section(heading("📝", "Executive Summary"), append(doc.Prose(detail.ExecutiveSummary), doc.Paragraph(scoreNote(detail)))...),
		doc.Section(heading("💬", "Key Quotes"), keyQuotes(d, detail.KeyQuotes)...),
		doc.Section(heading("✅", "What Is Good"), doc.Bullets(entries(lists.Map(detail.WhatIsGood, sentenceCase))...)),
		doc.Section(heading("⚠️", "What Is Concerning"), doc.Bullets(entries(detail.WhatIsConcerning)...)),
		doc.Section(heading("🔴", "Must Fix"), doc.Numbers(findings(d, must)...)),
		doc.Fold(heading("📋", Capital(wording.Count(len(others), otherFinding(must)))), doc.Bullets(findings(d, abridged(others))...)),
		suggestions(d, "Suggestions"),
		doc.Section(heading("📊", "Committee"), committee(d, detail)...),
		doc.Section(heading("🔎", "Limitations"), doc.Bullets(entries(detail.Limitations)...)),
	}
}

func otherFinding(must []events.Point) string {
	if len(must) == 0 {
		return "Finding"
	}
	return "Other Finding"
}

// abridged drops the explanation of each medium or low finding that has a suggested fix. The JSON keeps it.
func abridged(points []events.Point) []events.Point {
	points = slices.Clone(points)
	for i, p := range points {
		if p.Priority.Rank() < events.High.Rank() && slices.ContainsFunc(p.Sources, func(s events.Source) bool { return s.Suggestion != "" }) {
			points[i].Sources = slices.Clone(p.Sources)
			for n := range p.Sources {
				points[i].Sources[n].Detail = ""
			}
		}
	}
	return points
}

func bar(detail synthesis.Detail) doc.Block {
	switch {
	case detail.BarQuote != "":
		return doc.Paragraph(label("Bar"), doc.Textf("%s, because the aims say “", detail.Bar), doc.Words(detail.BarQuote), doc.Text("”"))
	case detail.Bar != synthesis.Standard && detail.Bar != "":
		return labelled("Bar", string(detail.Bar))
	}
	return doc.Block{}
}

func scoreNote(detail synthesis.Detail) doc.Line {
	if detail.Score == nil || detail.ScoreReason == "" {
		return nil
	}
	return doc.Join(label("Score"), doc.Text(figure(*detail.Score)+"/10. "), doc.Words(detail.ScoreReason))
}

// keyQuotes puts each quote under its judge and that judge's verdict.
func keyQuotes(d *events.Decision, quotes []synthesis.Quote) (blocks []doc.Block) {
	for n, q := range quotes {
		if n == 0 || q.Judge != quotes[n-1].Judge {
			from := label(q.Judge)
			if i := slices.IndexFunc(d.Judges, func(j events.Judge) bool { return j.Judge == q.Judge }); i >= 0 {
				from = seatLine(d.Judges[i], "/10")
			}
			blocks = append(blocks, doc.Paragraph(from))
		}
		blocks = append(blocks, doc.Quote(doc.Paragraph(doc.Words(q.Quote))))
	}
	return blocks
}

func memberOf(detail synthesis.Detail, judge string) synthesis.Member {
	if i := slices.IndexFunc(detail.Committee, func(m synthesis.Member) bool { return m.Judge == judge }); i >= 0 {
		return detail.Committee[i]
	}
	return synthesis.Member{Judge: judge}
}

// committee lists the seats, and then the reasoning of each judge who was not quoted in full, so that no dissent is lost.
func committee(d *events.Decision, detail synthesis.Detail) []doc.Block {
	var rows [][]doc.Line
	var unquoted []synthesis.Quote
	for _, judge := range d.Judges {
		member := memberOf(detail, judge.Judge)
		look, word := seatStyle(judge)
		if member.CountsAs != "" && member.CountsAs != judge.Verdict {
			look, word = mixed, word+", counted as "+member.CountsAs
		}
		score := ""
		if judge.Score != nil && judge.Status == events.Counted {
			score = figure(*judge.Score) + "/10"
		}
		stage := map[int]string{1: "peer", 2: "specialist", 3: "lead"}[member.Stage]
		rows = append(rows, []doc.Line{doc.Text(judge.Judge), doc.Text(stage), doc.Join(doc.Icon(look.icon), doc.Text(word).In(look.tone)), doc.Text(score)})
		if view := (synthesis.Quote{Judge: judge.Judge, Quote: judge.Summary}); judge.Summary != "" && !slices.Contains(detail.KeyQuotes, view) {
			unquoted = append(unquoted, view)
		}
	}
	head := []string{"Judge", "Stage", "Verdict", "Score"}
	if !slices.ContainsFunc(d.Judges, func(j events.Judge) bool { return j.Score != nil }) {
		head = head[:len(head)-1]
		for i := range rows {
			rows[i] = rows[i][:len(head)]
		}
	}
	return []doc.Block{doc.Table(head, rows), doc.Fold(heading("💬", "Other Views"), keyQuotes(d, unquoted)...)}
}
