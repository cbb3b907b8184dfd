package terminal

import (
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// List returns a table with a row for each review.
func List(reviews []aggregate.Summary, now time.Time) doc.Document {
	rows := lists.Map(reviews, func(s aggregate.Summary) []doc.Line {
		return []doc.Line{
			doc.Text(s.Review), doc.Text(s.Pipeline), doc.Text(s.Policy), state(&s, now),
			doc.Textf("%d/%d", s.Heard, s.Seats), doc.Text(since(s.OpenedAt, now)),
		}
	})
	return doc.New(nil, doc.Table([]string{"Review", "Pipeline", "Policy", "State", "Heard", "Opened"}, rows))
}

func state(s *aggregate.Summary, now time.Time) doc.Line {
	outcome := report.Phrase(s.Outcome)
	if s.Degraded {
		outcome += " (degraded)"
	}
	switch {
	case s.Phase == aggregate.Open:
		return doc.Text("open, " + deadline(s.Due, now))
	case s.SupersededBy != "":
		return doc.Text("superseded").In(doc.Muted)
	case s.Override != "":
		return doc.Textf("%s, overridden to %s", outcome, s.Override).In(report.GateTone(s.Override))
	case s.Waiting != "":
		return doc.Textf("waiting for the %s", s.Waiting)
	case s.FollowUpGate != "":
		return doc.Textf("%s, %s after follow-ups", outcome, s.FollowUpGate).In(report.GateTone(s.FollowUpGate))
	default:
		_, tone := report.Badge(s.Policy, s.Outcome, s.Gate)
		return doc.Text(outcome).In(tone)
	}
}

// Event returns one line about an event that gavel wrote.
func Event(data events.Data) doc.Line {
	line := func(word string, tone doc.Tone, pipeline, review, rest string) doc.Line {
		return doc.Join(doc.Text(strings.ToUpper(word)).Bold().In(tone), doc.Text(" "+pipeline+"/"+review).Bold(), doc.Text(rest).After(" · "))
	}
	switch d := data.(type) {
	case *events.Decision:
		return line(string(d.Gate), report.GateTone(d.Gate), d.Pipeline, d.Review, report.Summary(d))
	case *events.Request:
		return line("asks", "", d.Pipeline, d.Review, fmt.Sprintf("the %s, on %s", d.Role, wording.Count(len(d.Items), "item")))
	case *events.Closed:
		return line("closed", report.GateTone(d.Gate), d.Pipeline, d.Review, fmt.Sprintf("gate %s, %s", d.Gate, wording.Count(len(d.Items), "item")))
	case *events.Overridden:
		return line("override", report.GateTone(d.Gate), d.Pipeline, d.Review, fmt.Sprintf("%s by %s: %s", d.Gate, d.By, d.Reason))
	case *events.Superseded:
		return line("superseded", "", d.Pipeline, d.Review, "by "+d.By)
	case *events.Dismissed:
		return line(Dismissal(d.Undo), "", d.Pipeline, d.Review, fmt.Sprintf("%s, by %s: %s", d.Finding.Title, d.By, d.Reason))
	case *events.Erased:
		return line("erased", "", d.Pipeline, d.Review, erasedBy(d))
	case *events.Batch:
		return line("batch", "", d.Pipeline, d.Batch, gates(d))
	case *events.Refusal:
		return line("refused", doc.Bad, d.Pipeline, d.Review, fmt.Sprintf("%s from %s: %s", d.Code, d.Sender, d.Message))
	default:
		return doc.Text(data.EventType())
	}
}

// Decisions returns a table with a row for each decision, and how long they all took.
func Decisions(decisions []*events.Decision, took time.Duration) doc.Document {
	rows := lists.Map(decisions, func(d *events.Decision) []doc.Line {
		return []doc.Line{doc.Text(d.Pipeline), doc.Text(d.Policy), doc.Text(string(d.Gate)).Bold().In(report.GateTone(d.Gate)), doc.Text(report.Summary(d))}
	})
	return doc.New(doc.Textf("%s in %s", wording.Count(len(decisions), "decision"), Span(took)), doc.Table([]string{"Pipeline", "Policy", "Gate", "Decision"}, rows))
}

// Erased returns what is left of an erased review.
func Erased(e *events.Erased) doc.Document { return doc.New(nil, doc.Paragraph(Event(e))) }

func erasedBy(e *events.Erased) string {
	text := "by " + e.By + " at " + e.At.Local().Format("2006-01-02 15:04:05 MST")
	if e.With != "" {
		text += ", with " + e.With
	}
	return text + ": " + e.Reason
}
