package report

import (
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// This file has the parts of a report that come from earlier attempts at a review.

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
	hasNoVote := map[string]bool{}
	for _, judge := range d.Judges {
		hasNoVote[events.Fold(judge.Judge)] = judge.Status != events.Counted
	}
	// A finding is not known to be gone if nobody who raised it has voted this time.
	gone, unchecked := partition(d.Resolved, func(p events.Point) bool {
		return len(p.Judges) == 0 || slices.ContainsFunc(p.Judges, func(judge string) bool { return !hasNoVote[events.Fold(judge)] })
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
	return lists.Map(points, func(p events.Point) doc.Block {
		return doc.Entry(doc.Join(doc.Text(status+": ").In(tone), doc.Words(p.Title), credit(p.Judges)))
	})
}

// dismissed lists, apart from the rest, the findings that a person has dismissed.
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
