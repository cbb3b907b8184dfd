package report

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// longestHeadline is the length, in characters, of the longest title that is set in bold.
const longestHeadline = 160

// findings shows each finding with why it matters and how to fix it. One that must be fixed also gets the suggestions that answer it.
func findings(d *events.Decision, points []events.Point) []doc.Block {
	remedies := map[string][]doc.Block{}
	for _, s := range d.Suggestions {
		if s.Addresses != "" {
			remedies[s.Addresses] = append(remedies[s.Addresses],
				doc.Entry(doc.Join(label("Suggested"), doc.Words(s.Title), credit(s.Judges)), doc.Bullets(sourceNotes(s)...)))
		}
	}
	return lists.Map(points, func(p events.Point) doc.Block {
		under := sourceNotes(p)
		if p.MustFix {
			under = append(under, remedies[p.ID]...)
		}
		return doc.Entry(doc.Join(headline(p), attribution(p), placeAndChange(p)), doc.Bullets(under...))
	})
}

func headline(p events.Point) doc.Line {
	if utf8.RuneCountInString(p.Title) > longestHeadline {
		return doc.Words(p.Title)
	}
	return doc.Words(p.Title).Bold()
}

func suggestions(d *events.Decision, title string) doc.Block {
	return doc.Section(heading("💡", title), suggestionList(d))
}

// suggestionList shows the suggestions that are not already shown under a finding. Suggestions are optional, so
// none is shown as critical, and a high priority is shown only if no finding must be fixed.
func suggestionList(d *events.Decision) doc.Block {
	must := map[string]bool{}
	for _, p := range d.Findings {
		if p.MustFix {
			must[p.ID] = true
		}
	}
	var blocks []doc.Block
	for _, p := range d.Suggestions {
		if p.Addresses != "" && must[p.Addresses] {
			continue
		}
		from := credit(p.Judges)
		if len(must) == 0 && p.Priority.Rank() >= events.High.Rank() {
			p.Priority = events.High
			from = attribution(p)
		}
		blocks = append(blocks, doc.Entry(doc.Join(headline(p), from, placeAndChange(p)), doc.Bullets(sourceNotes(p)...)))
	}
	return doc.Bullets(blocks...)
}

// strengths lists the strengths. Those that the same judges give on one theme share a line.
func strengths(points []events.Point) doc.Block {
	var lines []doc.Line
	lineOf := map[string]int{}
	for _, p := range points {
		title := doc.Words(sentence(p.Title))
		if p.Theme == "" || p.Theme == "general" {
			lines = append(lines, doc.Join(title, credit(p.Judges)))
			continue
		}
		lead := doc.Join(theme(p.Theme), credit(p.Judges))
		if i, ok := lineOf[lead.String()]; ok {
			lines[i] = append(lines[i], title.After(" ")...)
		} else {
			lineOf[lead.String()] = len(lines)
			lines = append(lines, doc.Join(lead, title.After(": ")))
		}
	}
	blocks := lists.Map(lines, func(line doc.Line) doc.Block { return doc.Entry(line) })
	return doc.Section(heading("✅", "Strengths"), doc.Bullets(blocks...))
}

func theme(name string) doc.Line { return doc.Text(CapitalPhrase(name)).Bold() }

func credit(judges []string) doc.Line {
	if len(judges) == 0 {
		return nil
	}
	return doc.Text(" (" + strings.Join(judges, ", ") + ")").In(doc.Muted)
}

// attribution says who raised a point, and how much it matters.
func attribution(p events.Point) doc.Line {
	return doc.Join(
		doc.Text(" ("+strings.Join(p.Judges, ", ")+" - ").In(doc.Muted),
		doc.Text(upper(string(p.Priority))).In(priorityTone(p.Priority)),
		doc.Text(")").In(doc.Muted),
	)
}

// placeAndChange says where a point is, and in a revision whether it is new.
func placeAndChange(p events.Point) doc.Line {
	return doc.Join(placeLine(p.Path, p.Line).After(" "), doc.Text(string(p.Change)).In(doc.Warning).After(" · "))
}

// partition returns the points that pass a test and those that do not.
func partition(points []events.Point, test func(events.Point) bool) (yes, no []events.Point) {
	return lists.Filter(points, test), slices.DeleteFunc(slices.Clone(points), test)
}

// pointSections shows the findings, suggestions and strengths, for a policy that has no layout of its own for them.
func pointSections(d *events.Decision) []doc.Block {
	return []doc.Block{
		doc.Section(heading("⚠️", "Findings"), doc.Numbers(findings(d, d.Findings)...)),
		suggestions(d, "Suggestions"),
		strengths(d.Strengths),
	}
}
