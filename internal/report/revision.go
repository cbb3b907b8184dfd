package report

import (
	"slices"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// revision compares the findings with those of the review that this one revises.
// where says whether the report lists them "above" or "below".
func revision(d *events.Decision, where string) doc.Block {
	changes := map[events.Change]int{}
	for _, p := range d.Findings {
		changes[p.Change]++
	}
	if len(d.Resolved)+changes[events.ChangeNew]+changes[events.ChangePersists] == 0 {
		return doc.Block{}
	}
	unheard := map[string]bool{}
	for _, judge := range d.Judges {
		unheard[events.Fold(judge.Judge)] = judge.Status != events.Counted
	}
	// A finding is not known to be gone if nobody who raised it has voted this time.
	gone, unchecked := partition(d.Resolved, func(p events.Point) bool {
		return len(p.Judges) == 0 || slices.ContainsFunc(p.Judges, func(judge string) bool { return !unheard[events.Fold(judge)] })
	})
	counts := doc.Textf("Findings: %d gone, %d persisting, %d new.", len(gone), changes[events.ChangePersists], changes[events.ChangeNew])
	if d.Gate == events.GateNone {
		counts = doc.Join(counts, doc.Text(" Nothing was decided, so none counts as gone."))
	}
	if len(d.Findings) > 0 {
		counts = doc.Join(counts, doc.Text(" Each finding "+where+" is marked."))
	}
	return doc.Section(heading("🔁", "Since the Last Review"), doc.Paragraph(counts),
		doc.Bullets(append(earlier(gone, "Gone", doc.Good), earlier(unchecked, "Unchecked, as its judge gave no vote", doc.Warning)...)...))
}

func earlier(points []events.Point, status string, tone doc.Tone) []doc.Block {
	blocks := make([]doc.Block, len(points))
	for i, p := range points {
		blocks[i] = doc.Entry(doc.Join(doc.Text(status+": ").In(tone), doc.Words(p.Title), credit(p.Judges)))
	}
	return blocks
}
