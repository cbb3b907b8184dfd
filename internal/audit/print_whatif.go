package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Document sums up the forecast, under a table of the first shifts.
func (f Forecast) Document(shifts []Shift) doc.Document {
	head := []string{"Review", "Was", "Would be"}
	if f.Labelled > 0 {
		head = append(head, "Label")
	}
	rows := make([][]doc.Line, len(shifts))
	for i, s := range shifts {
		rows[i] = []doc.Line{doc.Text(s.Pipeline + "/" + s.Review), s.Was.line(), s.Would.line(), s.labelLine()}[:len(head)]
	}
	var more, accuracy, skipped, ruleError string
	if i := slices.IndexFunc(shifts, func(s Shift) bool { return s.Would.RuleError != "" }); i >= 0 {
		ruleError = fmt.Sprintf("The rule meets an error in %s/%s, at %s.", shifts[i].Pipeline, shifts[i].Review, shifts[i].Would.RuleError)
	}
	if len(shifts) < f.Different {
		more = fmt.Sprintf("And %d more; --format json lists them all.", f.Different-len(shifts))
	}
	if f.Labelled > 0 {
		before := 100 * float64(f.RightBefore) / float64(f.Labelled)
		after := 100 * float64(f.RightAfter) / float64(f.Labelled)
		accuracy = fmt.Sprintf("Accuracy on the %d with a label: %.1f%% as decided, %.1f%% with these settings (%+.1f points).", f.Labelled, before, after, after-before)
	}
	if f.Skipped > 0 {
		skipped = fmt.Sprintf("The settings do not fit %s more, such as %s.", wording.Count(f.Skipped, "review"), f.WhySkipped)
	}
	return doc.New(nil, doc.Table(head, rows), doc.Paragraph(doc.Text(more).In(doc.Muted)),
		doc.Paragraph(doc.Textf("%d of %s would change", f.Different, wording.Count(f.Reviews, "decision")).Bold(), doc.Textf(", %d of them at the gate.", f.Gates)),
		doc.Paragraph(doc.Text(accuracy)), doc.Paragraph(doc.Text(skipped).In(doc.Warning)), doc.Paragraph(doc.Text(ruleError).In(doc.Warning)))
}

func (r Result) line() doc.Line {
	outcome := cmp.Or(r.Choice, strings.ReplaceAll(r.Outcome, "_", " "))
	// A vote still has a winner when a rule takes its pass away.
	if r.Outcome == events.OutcomeRuleFailed || r.Outcome == events.OutcomeNoDecision {
		outcome = strings.ReplaceAll(r.Outcome, "_", " ")
	}
	switch r.Gate {
	case events.GatePass:
		return doc.Text(outcome + " (pass)").In(doc.Good)
	case events.GateFail:
		return doc.Text(outcome + " (fail)").In(doc.Bad)
	default:
		return doc.Text(outcome).In(doc.Warning)
	}
}

func (s Shift) labelLine() doc.Line {
	switch {
	case s.Was.Right == nil || s.Would.Right == nil || *s.Was.Right == *s.Would.Right:
		return doc.Text(s.Label)
	case *s.Would.Right:
		return doc.Text(s.Label + ": better").In(doc.Good)
	default:
		return doc.Text(s.Label + ": worse").In(doc.Bad)
	}
}
