// Package terminal lays out what the service knows of its reviews, for people at a terminal.
package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Review returns a review's page: its report if it is decided, who is awaited, and its history.
func Review(s *aggregate.Status, now time.Time) doc.Document {
	page := undecided(s, now)
	if s.Decision != nil {
		page = report.Build(s.Decision)
	}
	more := []doc.Block{request(s, now), followUps(s.FollowUps), findingIDs(s), dismissals(s), doc.Paragraph(field("Label", s.Label)), history(s)}
	return doc.New(page.Title, slices.Concat(notices(s), page.Blocks, more)...)
}

func undecided(s *aggregate.Status, now time.Time) doc.Document {
	state := doc.Join(doc.Textf("Open: %d of %d seats heard", s.Heard, s.Seats).Bold(), doc.Text(deadline(s.Due, now)).After(" · "))
	if s.Stage > 0 {
		state = doc.Join(state, doc.Textf(" · stage %d", s.Stage))
	}
	if s.Phase != aggregate.Open {
		state = doc.Text("Verdicts are in; the decision waits for an answer").Bold()
	}
	awaited := s.Awaited
	if free := s.Seats - len(s.Judges); free > 0 && s.Phase == aggregate.Open {
		awaited = append(awaited, fmt.Sprintf("any %d more", free))
	}
	rows := lists.Map(s.Judges, func(judge events.Judge) []doc.Line {
		status := string(judge.Status)
		if judge.Status == events.Missing && s.Phase == aggregate.Open {
			status = "awaited"
		}
		return []doc.Line{doc.Text(judge.Judge), doc.Text(status), doc.Text(judge.Verdict), doc.Words(wording.Clip(judge.Summary, 200))}
	})
	return doc.New(doc.Words(s.Title),
		doc.Paragraph(state),
		doc.Paragraph(field("Awaited", strings.Join(awaited, ", "))),
		doc.Table([]string{"Judge", "Status", "Verdict", "Summary"}, rows),
		doc.Paragraph(doc.Textf("%s/%s · %s policy · quorum %d · close: %s", s.Pipeline, s.Review, s.Policy, s.Settings.Quorum, s.Settings.Close).In(doc.Muted)),
	)
}

func request(s *aggregate.Status, now time.Time) doc.Block {
	if s.Request == nil {
		return doc.Block{}
	}
	ids := lists.Map(s.Request.Items, func(item events.RequestItem) string { return item.Item.ID })
	return doc.Notice(doc.Textf("Waiting for the %s", s.Request.Role).Bold(), doc.Text(wording.Clip(strings.Join(ids, ", "), 200)).After(" on "),
		doc.Text(deadline(s.Due, now)).After(" · "), doc.Words("Answer with `gavel inbox` or `gavel agent`.").After(". "))
}

func followUps(closed *events.Closed) doc.Block {
	if closed == nil {
		return doc.Block{}
	}
	return doc.Section(doc.Text("Follow-ups"), report.BuildClosed(closed).Blocks...)
}

func history(s *aggregate.Status) doc.Block {
	rows := lists.Map(s.History, func(m aggregate.Moment) []doc.Line {
		effect := doc.Text(string(m.Effect))
		switch m.Effect {
		case events.Refused:
			effect = effect.In(doc.Bad)
		case events.Replaced, events.Duplicate, events.Unneeded:
			effect = effect.In(doc.Muted)
		case events.Accepted:
		}
		return []doc.Line{
			doc.Text(strconv.FormatUint(m.Sequence, 10)), doc.Text("+" + Span(m.Time.Sub(s.OpenedAt))),
			doc.Text(eventName(m.Type)), doc.Text(m.Sender), effect, doc.Words(m.Note),
		}
	})
	return doc.Section(doc.Text("History"),
		doc.Paragraph(doc.Text("Opened "+s.OpenedAt.Local().Format("2006-01-02 15:04:05 MST")).In(doc.Muted)),
		doc.Table([]string{"Seq", "After", "Event", "Sender", "Effect", "Note"}, rows))
}

// eventName shortens one of gavel's event types to a word, such as "opened".
func eventName(kind string) string {
	if name, ok := strings.CutPrefix(kind, "gavel."); ok {
		return strings.TrimSuffix(strings.TrimPrefix(name, "review."), ".v1")
	}
	return kind
}

func field(name, value string) doc.Line {
	if value == "" {
		return nil
	}
	return doc.Join(doc.Text(name+":").Bold(), doc.Text(" "+value))
}
