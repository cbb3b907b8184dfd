package terminal

import (
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Override is the notice that goes before the report of a decision that was overruled.
func Override(o *events.Overridden) doc.Block {
	return doc.Notice(doc.Textf("Overridden to %s", strings.ToUpper(string(o.Gate))).Bold().In(report.GateTone(o.Gate)),
		doc.Textf(" by %s on %s: ", o.By, o.At.Local().Format("2006-01-02 15:04 MST")), doc.Words(o.Reason))
}

// notices returns the warnings that go above the report: that the review was superseded, or overridden.
func notices(s *aggregate.Status) (blocks []doc.Block) {
	if s.SupersededBy != "" {
		blocks = append(blocks, doc.Notice(doc.Text("Superseded").Bold().In(doc.Warning), doc.Code(s.SupersededBy).After(" by ")))
	}
	if n := len(s.Overrides); n > 0 {
		blocks = append(blocks, Override(s.Overrides[n-1]))
	}
	return blocks
}

// findingIDs lists the ids that `gavel dismiss` takes. It skips findings with a standing, because the report already shows their ids.
func findingIDs(s *aggregate.Status) doc.Block {
	var rows [][]doc.Line
	if s.Decision != nil {
		for _, p := range s.Decision.Findings {
			if p.Standing == "" {
				rows = append(rows, []doc.Line{doc.Code(p.ID), doc.Words(wording.Clip(p.Title, 80))})
			}
		}
	}
	return doc.Fold(doc.Text("Findings by id"), doc.Table([]string{"Id", "Finding"}, rows))
}

func dismissals(s *aggregate.Status) doc.Block {
	rows := make([][]doc.Line, len(s.Dismissed))
	for i, d := range s.Dismissed {
		rows[i] = []doc.Line{doc.Code(d.Finding.ID), doc.Words(wording.Clip(d.Finding.Title, 80)), doc.Text(d.By), doc.Words(d.Reason)}
	}
	return doc.Section(doc.Text("Dismissed for later attempts"), doc.Table([]string{"Id", "Finding", "By", "Why"}, rows))
}

// Dismissal says what a dismissal did to its finding.
func Dismissal(undo bool) string {
	if undo {
		return "restored"
	}
	return "dismissed"
}
