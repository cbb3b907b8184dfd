// Package ci gathers what a CI job decided, and writes it where the job's readers look.
package ci

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/atomicfile"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Job is a job's decisions, and the errors that kept others from being made.
type Job struct {
	Decisions []*events.Decision
	Errors    []error
}

// Gate is the gate of all the reviews together. Bad input passes nothing.
func (j *Job) Gate() events.Gate {
	has := func(gate events.Gate) bool {
		return slices.ContainsFunc(j.Decisions, func(d *events.Decision) bool { return d.Gate == gate })
	}
	switch {
	case has(events.GateFail):
		return events.GateFail
	case has(events.GateNone), len(j.Errors) > 0:
		return events.GateNone
	}
	return events.GatePass
}

// Markdown returns one review's report, or else an overview. It fits a comment.
// Errors have one too, so that an earlier run's pass does not stay on show.
func (j *Job) Markdown() string {
	if len(j.Decisions) == 1 && len(j.Errors) == 0 {
		return report.Markdown(j.Decisions[0])
	}
	const most = 100
	var problems []doc.Block
	for _, err := range j.Errors[:min(len(j.Errors), most)] {
		problems = append(problems, doc.Entry(doc.Text(wording.Clip(doc.Plain(err.Error()), 500))))
	}
	order := []events.Gate{events.GateFail, events.GateNone, events.GatePass}
	worstFirst := slices.SortedStableFunc(slices.Values(j.Decisions), func(a, b *events.Decision) int {
		return slices.Index(order, a.Gate) - slices.Index(order, b.Gate)
	})
	var rows [][]doc.Line
	passed := 0
	for i, d := range worstFirst {
		if i < most {
			rows = append(rows, []doc.Line{doc.Text(wording.Clip(d.Title, 200)), doc.Text(string(d.Gate)), doc.Text(report.Summary(d))})
		}
		if d.Gate == events.GatePass {
			passed++
		}
	}
	title, rest := doc.Textf("%d of %d reviews pass", passed, len(j.Decisions)), doc.Line(nil)
	if len(problems) > 0 {
		title = doc.Text("Not decided: the input needs mending")
	}
	if len(j.Decisions) > most || len(j.Errors) > most {
		rest = doc.Text("The job's log has the rest.")
	}
	var text strings.Builder
	overview := doc.New(title, doc.Bullets(problems...), doc.Table([]string{"Review", "Gate", "Result"}, rows), doc.Paragraph(rest))
	_ = report.WriteDocument(&text, overview, report.Options{Format: report.FormatMarkdown}) // a Builder cannot fail
	return text.String()
}

// Files are where a job's results go. An empty name is left out.
type Files struct {
	// Summary and SARIF are replaced.
	Summary, SARIF string
	// StepSummary and StepOutput are GitHub's, and are added to.
	StepSummary, StepOutput string
}

// Write writes every file that it can.
func (j *Job) Write(f Files) error {
	var failures []error
	outputs := "gate=" + string(j.Gate()) + "\n"
	if len(j.Decisions) == 1 && len(j.Errors) == 0 {
		outputs += "outcome=" + report.Plain(j.Decisions[0].Outcome) + "\n"
	}
	if f.SARIF != "" && len(j.Decisions) > 0 {
		var log bytes.Buffer
		err := report.WriteAll(&log, j.Decisions, report.Options{Format: report.FormatSARIF})
		if err == nil {
			err = atomicfile.Write(f.SARIF, log.Bytes())
		}
		if failures = append(failures, err); err == nil && !strings.ContainsAny(f.SARIF, "\r\n") {
			outputs += "sarif-file=" + f.SARIF + "\n"
		}
	}
	if f.Summary != "" {
		failures = append(failures, atomicfile.Write(f.Summary, []byte(j.Markdown())))
	}
	if f.StepSummary != "" {
		failures = append(failures, appendTo(f.StepSummary, j.Markdown()))
	}
	if f.StepOutput != "" {
		failures = append(failures, appendTo(f.StepOutput, outputs))
	}
	return errors.Join(failures...)
}

func appendTo(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(file, text)
	return cmp.Or(err, file.Close())
}
