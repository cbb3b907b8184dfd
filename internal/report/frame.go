package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Build returns a decision's report: its policy's sections, between the head and the foot that all reports share.
func Build(d *events.Decision) doc.Document {
	l := layoutOf(d)
	title := doc.Join(l.kind, doc.Words(cmp.Or(d.Title, d.Review)).After(": "))
	look := outcomeStyle(d.Outcome, d.Gate, presenters[d.Policy].mixed)
	outcome := doc.Join(doc.Text("Final Decision: "), doc.Icon(look.icon), doc.Text(upper(d.Outcome)).In(look.tone))
	head := []doc.Block{
		degraded(d),
		doc.Paragraph(outcome.Bold(), doc.Text(l.result).After(" · ")),
		doc.Paragraph(doc.Words(d.Reason)),
		labelled("Vote Breakdown", l.votes),
		labelled("Asked", l.asked),
		ruleLine(d),
		inherited(d),
	}
	body := l.body()
	if !l.ownOrder {
		body = slices.Concat([]doc.Block{revision(d, "below")}, body, []doc.Block{dismissed(d), nextSteps(nil, d.NextSteps)})
	}
	foot := []doc.Block{usage(d.Usage), truncated(d.Truncated), provenance(d)}
	return doc.New(title, slices.Concat(head, body, foot)...)
}

// ruleLine shows the review's rule and whether it was met. The unmet conditions are already in the decision's reason.
func ruleLine(d *events.Decision) doc.Block {
	if d.Rule == nil {
		return doc.Block{}
	}
	label := "Rule (not met): "
	if d.Rule.Holds {
		label = "Rule (met): "
	}
	return doc.Paragraph(doc.Text(label).Bold(), doc.Code(d.Settings.Rule))
}

func degraded(d *events.Decision) doc.Block {
	if !d.Degraded {
		return doc.Block{}
	}
	return doc.Notice(doc.Join(doc.Icon("⚠️"), doc.Text("Degraded:")).Bold().In(doc.Warning),
		doc.Textf(" %d of %s gave no vote.", d.Missing, wording.Count(seats(d), "seat")))
}

// seats counts the review's seats, including any that no judge took, which Decision.Judges does not list.
func seats(d *events.Decision) int { return d.Missing + lists.Count(d.Judges, hasVoted) }

// tally lists the votes by word, such as "4 approve, 1 reject". It is empty when there are none.
func tally(d *events.Decision, spell func(string) string) string {
	words := lists.SortedKeys(d.Tally)
	slices.SortStableFunc(words, func(a, b string) int { return verdictStyle(a).order - verdictStyle(b).order })
	if !slices.ContainsFunc(words, func(word string) bool { return d.Tally[word] > 0 }) {
		return ""
	}
	return strings.Join(lists.Map(words, func(word string) string { return strconv.Itoa(d.Tally[word]) + " " + spell(word) }), ", ")
}

// nextSteps numbers the steps, under the advice if there is any.
func nextSteps(advice doc.Line, steps []string) doc.Block {
	return doc.Section(heading("👉", "Next Steps"), doc.Paragraph(advice), doc.Numbers(entries(steps)...))
}

func truncated(cut bool) doc.Block {
	if !cut {
		return doc.Block{}
	}
	return doc.Notice(doc.Words("This was cut to fit one message; `gavel show` gives the whole."))
}

func provenance(d *events.Decision) doc.Block {
	name := d.Review
	if d.Pipeline != "" {
		name = d.Pipeline + "/" + name
	}
	return doc.Paragraph(doc.Join(doc.Textf("gavel · %s policy v%d · ", d.Policy, d.PolicyVersion), doc.Code(name),
		doc.Code(d.EvidenceDigest[:min(len(d.EvidenceDigest), 12)]).After(" · evidence ")).In(doc.Muted))
}
