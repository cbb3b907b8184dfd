// Package ci gathers what a CI job decided, and writes it where the job's readers look.
package ci

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Job is a job's decisions, and the errors that kept others from being made.
type Job struct {
	Decisions []*events.Decision
	Errors    []error
	// Notes follow the report, and say what was not judged.
	Notes []string
	// Root is the repository's folder, if it is known.
	Root string
	// Link, if set, links the findings' places to their code.
	Link doc.Linker
}

// Gate is the gate of all the reviews together. A job with bad input, or with no review, does not pass.
func (j *Job) Gate() events.Gate {
	switch {
	case j.count(events.GateFail) > 0:
		return events.GateFail
	case len(j.Errors) > 0, len(j.Decisions) == 0, j.count(events.GatePass) < len(j.Decisions):
		return events.GateNone
	}
	return events.GatePass
}

func (j *Job) count(gate events.Gate) (n int) {
	return lists.Count(j.Decisions, func(d *events.Decision) bool { return d.Gate == gate })
}

func (j *Job) isSingle() bool { return len(j.Decisions) == 1 && len(j.Errors) == 0 }

// Markdown returns the report of a single review, or else an overview, short enough for a comment. It returns a
// text even for a job with errors, so that the comment does not go on showing an earlier run's pass.
func (j *Job) Markdown() string {
	var text strings.Builder
	options := report.Options{Format: report.FormatMarkdown, Link: j.Link}
	// A Builder cannot fail.
	if j.isSingle() {
		_ = report.Write(&text, j.Decisions[0], options)
	} else {
		_ = report.WriteDocument(&text, j.overview(), options)
	}
	if len(j.Notes) > 0 {
		text.WriteString("\n")
		_ = report.WriteDocument(&text, doc.New(nil, doc.Bullets(lists.Map(j.Notes, bullet)...)), options)
	}
	return text.String()
}

// overview lists the errors, and the reviews with the failures first.
func (j *Job) overview() doc.Document {
	const most = 100
	problems := lists.Map(j.Errors[:min(len(j.Errors), most)], func(err error) doc.Block { return bullet(err.Error()) })
	order := []events.Gate{events.GateFail, events.GateNone, events.GatePass}
	worstFirst := slices.SortedStableFunc(slices.Values(j.Decisions), func(a, b *events.Decision) int {
		return slices.Index(order, a.Gate) - slices.Index(order, b.Gate)
	})
	var rows [][]doc.Line
	for _, d := range worstFirst[:min(len(worstFirst), most)] {
		rows = append(rows, []doc.Line{doc.Text(wording.Clip(d.Title, 200)), doc.Text(string(d.Gate)), doc.Text(report.Summary(d))})
	}
	title := doc.Textf("%d of %d reviews pass", j.count(events.GatePass), len(j.Decisions))
	if len(problems) > 0 {
		title = doc.Text("Not decided: the input has errors")
	}
	var rest doc.Line
	if len(j.Decisions) > most || len(j.Errors) > most {
		rest = doc.Text("The job's log has the rest.")
	}
	return doc.New(title, doc.Bullets(problems...), doc.Table([]string{"Review", "Gate", "Result"}, rows), doc.Paragraph(rest))
}

func bullet(text string) doc.Block { return doc.Entry(doc.Text(wording.Clip(doc.Plain(text), 500))) }
