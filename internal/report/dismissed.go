package report

import (
	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// dismissed lists, apart from the rest, the findings that a person has called no problem.
func dismissed(d *events.Decision) doc.Block {
	blocks := make([]doc.Block, len(d.Dismissed))
	for i, entry := range d.Dismissed {
		p := entry.Finding
		blocks[i] = doc.Entry(doc.Join(doc.Words(p.Title), attribution(p), placeAndChange(p)),
			doc.Bullets(doc.Entry(doc.Join(label("Dismissed by "+entry.By), doc.Words(entry.Reason)))))
	}
	return doc.Fold(heading("🔕", "Dismissed Findings"), doc.Bullets(blocks...))
}

// inherited names the judges whose votes were given in an earlier attempt at the same revision.
func inherited(d *events.Decision) doc.Block {
	var judges []string
	for _, judge := range d.Judges {
		if judge.InheritedFrom != "" {
			judges = append(judges, judge.Judge)
		}
	}
	if len(judges) == 0 {
		return doc.Block{}
	}
	return doc.Paragraph(doc.Join(doc.Text("Votes carried over from an earlier attempt at "), doc.Code(d.Revision)).In(doc.Muted), credit(judges))
}
