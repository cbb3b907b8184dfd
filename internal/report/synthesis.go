package report

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

func presentSynthesis(d *events.Decision) layout {
	detail := detailOf[synthesis.Detail](d)
	l := layout{
		kind:     heading("🧭", "Committee Review"),
		votes:    tally(d, Capital),
		ownOrder: true,
		body:     func() []doc.Block { return synthesisBody(d, detail) },
		brief:    func() []doc.Block { return synthesisBrief(d, detail) },
	}
	if detail.Score != nil {
		l.result = outOf(*detail.Score, 10)
	}
	return l
}

func synthesisBrief(d *events.Decision, detail synthesis.Detail) []doc.Block {
	must := lists.Filter(d.Findings, mustFix)
	return []doc.Block{
		facts(d, scoreFact("Score", detail.Score, " / 10"), scoreFact("Aim alignment", detail.AimGrade, " / 10"), votesFact(d)),
		top("Must fix", manyLines, must, pointEntry),
		top("Concerns", someLines, otherConcerns(detail, must), textEntry),
		firstStep(d),
		doc.Section(doc.Text("Summary"), doc.Paragraph(doc.Text(shortSummary(detail)))),
		top("What is good", fewLines, detail.WhatIsGood, textEntry),
		top("Limitations", fewLines, detail.Limitations, textEntry),
		whereDetailsAre(d),
	}
}

// synthesisBody starts with what the author has to do. All that explains it is folded away at the end.
func synthesisBody(d *events.Decision, detail synthesis.Detail) []doc.Block {
	must, others := partition(d.Findings, mustFix)
	concerning := otherConcerns(detail, must)
	title := "What Is Concerning"
	if len(concerning) < len(detail.WhatIsConcerning) {
		title = "Also Concerning"
	}
	return []doc.Block{
		bar(detail),
		mustFixTitles(must),
		doc.Section(heading("⚠️", title), doc.Bullets(entries(concerning)...)),
		nextSteps(nil, d.NextSteps),
		revision(d, "in the details"),
		doc.Section(heading("📝", "Executive Summary"), append(doc.Prose(shortSummary(detail)), doc.Paragraph(scoreNote(detail)))...),
		doc.Section(heading("🔎", "Limitations"), doc.Bullets(entries(detail.Limitations)...)),
		dismissed(d),
		doc.Section(heading("📋", "Details"),
			doc.ClosedFold(doc.Text("Why and how to fix "+wording.Count(len(must), "finding")), doc.Numbers(findings(d, must)...)),
			doc.ClosedFold(doc.Text(wording.Count(len(others), otherFinding(must))), doc.Bullets(findings(d, others)...)),
			doc.ClosedFold(doc.Text("Suggestions"), suggestionList(d)),
			doc.ClosedFold(doc.Text("Key quotes"), keyQuotes(d, detail.KeyQuotes)...),
			doc.ClosedFold(doc.Text("What is good"), doc.Bullets(entries(lists.Map(detail.WhatIsGood, sentenceCase))...)),
			doc.ClosedFold(doc.Text("All verdicts"), committee(d, detail)...),
		),
	}
}

// mustFixTitles lists the findings' titles, with the same numbers as in the details.
func mustFixTitles(must []events.Point) doc.Block {
	titles := lists.Map(must[:min(len(must), manyLines)], func(p events.Point) doc.Block {
		p.Title = wording.Clip(p.Title, longestHeadline)
		return doc.Entry(doc.Join(headline(p), attribution(p), placeAndChange(p)))
	})
	more := doc.Paragraph(andMore(len(must)-manyLines, ", in the details."))
	return doc.Section(heading("🔴", "Must Fix"), doc.Numbers(titles...), more)
}

// otherConcerns returns the concerns that do not repeat a finding that must be fixed.
func otherConcerns(detail synthesis.Detail, must []events.Point) []string {
	// Compare only this many bytes, because a concern may quote only the start of a long title.
	const compared = 80
	return lists.Filter(detail.WhatIsConcerning, func(text string) bool {
		return !slices.ContainsFunc(must, func(p events.Point) bool {
			start := strings.TrimSuffix(p.Title, ".") + " ("
			return strings.HasPrefix(text, start[:min(len(start), compared)])
		})
	})
}

// shortSummary returns a model's summary whole. Of the policy's own summary it returns the first paragraph, since the second repeats the findings.
func shortSummary(detail synthesis.Detail) string {
	if detail.Synthesized {
		return detail.ExecutiveSummary
	}
	first, _, _ := strings.Cut(detail.ExecutiveSummary, "\n\n")
	return first
}

func otherFinding(must []events.Point) string {
	if len(must) == 0 {
		return "finding"
	}
	return "other finding"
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
				from = seatLine(d.Judges[i], verdictStyle, "/10")
			}
			blocks = append(blocks, doc.Paragraph(from))
		}
		blocks = append(blocks, doc.Quote(doc.Paragraph(doc.Words(q.Quote))))
	}
	return blocks
}

func memberOf(detail synthesis.Detail, judge string) synthesis.Member {
	return lists.Find(detail.Committee, func(m synthesis.Member) bool { return m.Judge == judge })
}

// committee lists the seats, and then the reasoning of each judge who was not quoted in full, so that no dissent is lost.
func committee(d *events.Decision, detail synthesis.Detail) []doc.Block {
	var rows [][]doc.Line
	var unquoted []synthesis.Quote
	for _, judge := range d.Judges {
		member := memberOf(detail, judge.Judge)
		look, word := seatStyle(judge, verdictStyle)
		if member.CountsAs != "" && member.CountsAs != judge.Verdict {
			look = mixed
			word += ", counted as " + member.CountsAs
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
	return []doc.Block{doc.Table(head, rows), doc.Section(heading("💬", "Other Views"), keyQuotes(d, unquoted)...)}
}
