package terminal

import (
	"time"

	"github.com/gavel/gavel/internal/publish"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Publishers returns a table with a row for each publisher, and what to do about those in trouble.
func Publishers(statuses []publish.Status, now time.Time) doc.Document {
	tones := map[publish.State]doc.Tone{publish.StateOK: doc.Good, publish.StateFailing: doc.Bad, publish.StateStopped: doc.Warning}
	rows := make([][]doc.Line, len(statuses))
	var notes []doc.Block
	note := func(name string, text ...doc.Line) {
		notes = append(notes, doc.Paragraph(doc.Text(name).Bold(), doc.Join(text...).After(" ")))
	}
	for i, s := range statuses {
		rows[i] = []doc.Line{
			doc.Text(s.Name), doc.Text(s.Kind), doc.Text(string(s.State)).In(tones[s.State]),
			doc.Textf("%d", s.Lag), doc.Textf("%d", s.Parked), doc.Text(since(s.DeliveredAt, now)),
		}
		switch s.State {
		case publish.StateFailing:
			note(s.Name, doc.Textf("began to fail %s, and keeps trying: %s", since(s.FailingSince, now), s.LastError))
		case publish.StateStopped:
			note(s.Name, doc.Words("is not run by any process, and its events wait. Configure it in `gavel serve`, or forget it with `gavel publishers remove "+s.Name+"`."))
		}
		if s.Parked > 0 {
			note(s.Name, doc.Words("has parked deliveries; `gavel publishers parked "+s.Name+"` says why."))
		}
	}
	table := doc.Table([]string{"Publisher", "Kind", "State", "Lag", "Parked", "Last delivery"}, rows)
	return doc.New(nil, append([]doc.Block{table}, notes...)...)
}

// Parked returns a list of parked deliveries, each with its reason.
func Parked(list []publish.Parked, now time.Time) doc.Document {
	entries := make([]doc.Block, len(list))
	for i, p := range list {
		state := "parked " + since(p.ParkedAt, now)
		if p.Retrying {
			state = "waiting to be retried"
		}
		head := doc.Join(doc.Text(p.Review).Bold(), doc.Textf(" · %s · %s · %s · %s", p.Pipeline, p.Topic, p.Publisher, state))
		entries[i] = doc.Entry(head, doc.Paragraph(doc.Text(p.Reason)))
	}
	return doc.New(nil, doc.Bullets(entries...))
}
