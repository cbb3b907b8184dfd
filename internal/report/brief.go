package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// How many entries of a list a brief shows.
const (
	fewLines  = 3
	someLines = 5
	manyLines = 10
)

// The most characters that a brief shows of a winner's name, a finding's title and a quote.
const (
	briefName  = 40
	briefTitle = 140
	briefQuote = 210
)

// Brief returns a decision's report at the length of a chat message. What a reader must act
// on comes before who said it. Sections are not nested, and a table has one row of figures.
func Brief(d *events.Decision) doc.Document {
	return doc.New(nil, append([]doc.Block{doc.Paragraph(doc.Text(d.Reason))}, layoutOf(d).brief()...)...)
}

// Headline returns a decision in a few words, and the emoji that goes with them.
func Headline(d *events.Decision) (icon, text string) {
	look := outcomeStyle(d.Outcome, d.Gate, presenters[d.Policy].mixed)
	if d.Degraded && d.Gate == events.GatePass {
		look = mixed
	}
	return look.icon, markDegraded(d, cmp.Or(layoutOf(d).headline, CapitalPhrase(d.Outcome)))
}

// fact is a short figure with its name. One with no value is not shown.
type fact struct{ name, value string }

// facts shows the gate, and then a policy's own figures.
func facts(d *events.Decision, own ...fact) doc.Block {
	names := []string{"Gate"}
	values := []doc.Line{doc.Text(string(d.Gate))}
	for _, f := range own {
		names = append(names, f.name)
		values = append(values, doc.Text(f.value))
	}
	return doc.Table(names, [][]doc.Line{values})
}

func votesFact(d *events.Decision) fact { return fact{"Votes", Counts(d.Tally)} }

func scoreFact(name string, score *float64, scale string) fact {
	if score == nil {
		return fact{}
	}
	return fact{name, briefFigure(*score) + scale}
}

func briefFigure(x float64) string { return strconv.FormatFloat(x, 'g', 4, 64) }

// top shows the start of a list under a heading, and says how many more there are.
func top[T any](title string, most int, list []T, show func(T) doc.Block) doc.Block {
	shown := lists.Map(list[:min(len(list), most)], show)
	return doc.Section(doc.Text(title), doc.Bullets(shown...), doc.Paragraph(andMore(len(list)-most, "")))
}

func textEntry(text string) doc.Block { return doc.Entry(doc.Text(cmp.Or(text, wording.Ellipsis))) }

func topJudges(d *events.Decision, styleOf styler) doc.Block {
	return top("Judges", manyLines, d.Judges, func(j events.Judge) doc.Block {
		word := j.Verdict
		if j.Status != events.Counted {
			word = string(j.Status)
		} else if j.Score != nil {
			word = Join(", ", word, briefFigure(*j.Score))
		}
		look, _ := seatStyle(j, styleOf)
		return doc.Entry(heading(look.icon, Join(" — ", Join(": ", j.Judge, word), j.Summary)))
	})
}

func topFindings(d *events.Decision) []doc.Block {
	must, others := partition(d.Findings, mustFix)
	if len(must) == 0 {
		return []doc.Block{top("Findings", someLines, others, pointEntry)}
	}
	return []doc.Block{top("Must fix", someLines, must, pointEntry), top("Other findings", fewLines, others, pointEntry)}
}

func pointEntry(p events.Point) doc.Block {
	text := wording.Clip(p.Title, briefTitle)
	if about := Join(" · ", string(p.Priority), Place(p.Path, p.Line), strings.Join(p.Judges, ", ")); about != "" {
		text += " (" + about + ")"
	}
	return textEntry(text)
}

// firstStep shows only the first of the next steps, because the others repeat the lists above it.
func firstStep(d *events.Decision) doc.Block {
	if len(d.NextSteps) == 0 {
		return doc.Block{}
	}
	return doc.Paragraph(heading("➡️", d.NextSteps[0]))
}

// whereDetailsAre returns a brief's last line, which points to the full report for the findings' details.
func whereDetailsAre(d *events.Decision) doc.Block {
	if len(d.Findings) == 0 {
		return doc.Block{}
	}
	return doc.Paragraph(doc.Text("The reasons and the fixes are in the whole report: gavel show --full."))
}
