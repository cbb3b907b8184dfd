package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// reportedSection shows reported findings in full. count is more than len(points) if the decision was cut.
func (r codeReview) reportedSection(title doc.Line, points []events.Point, count int) doc.Block {
	blocks := make([]doc.Block, len(points))
	for i, p := range points {
		notes := append(sourceNotes(p), replacement(p), r.whyReported(p))
		blocks[i] = doc.Entry(doc.Join(severity(p.Priority), headline(p)), doc.Paragraph(findingFacts(p)), doc.Bullets(notes...))
	}
	return doc.Section(doc.Join(title, doc.Textf(" (%d)", count)), doc.Numbers(blocks...), cutFindings(count-len(points)))
}

// whyReported says why a finding is reported. Unless a verifier confirmed it, it says nothing if a scanner or enough judges raised it.
func (r codeReview) whyReported(p events.Point) doc.Block {
	scanned := slices.ContainsFunc(p.Sources, func(s events.Source) bool { return s.Tool != "" })
	verified := r.detail.Verification != nil && slices.Contains(r.detail.Verification.Confirmed, p.ID)
	if verified || !scanned && len(p.Judges) < r.detail.Needed {
		return doc.Entry(doc.Words(p.Why).In(doc.Muted))
	}
	return doc.Block{}
}

// unreportedFold lists findings in one line each, under the reason that they share.
func unreportedFold(group standingGroup) doc.Block {
	var reasons []string
	byReason := map[string][]doc.Block{}
	for _, p := range group.points {
		why := cmp.Or(p.Why, sentence(group.reason))
		if byReason[why] == nil {
			reasons = append(reasons, why)
		}
		byReason[why] = append(byReason[why], doc.Entry(doc.Join(severity(p.Priority), doc.Words(p.Title), findingFacts(p).After(" · "))))
	}
	blocks := lists.Map(reasons, func(why string) doc.Block { return doc.Entry(doc.Words(why), doc.Bullets(byReason[why]...)) })
	return doc.ClosedFold(doc.Text(group.label()+": "+group.reason), doc.Bullets(blocks...), cutFindings(group.count-len(group.points)))
}

func cutFindings(count int) doc.Block {
	return doc.Paragraph(andMore(count, ", cut to fit one message.").In(doc.Muted))
}

func severity(level events.Level) doc.Line {
	icon := map[events.Level]string{events.Critical: "🔴", events.High: "🟠", events.Medium: "🟡"}[level]
	return doc.Join(doc.Icon(cmp.Or(icon, "⚪")), doc.Text(upper(string(level))+" ").In(priorityTone(level)))
}

// findingFacts gives a finding's place, judges and rule. One that may
// still need action also gets its confidence, and the id by which it can be dismissed.
func findingFacts(p events.Point) doc.Line {
	rule := lists.Find(p.Sources, func(s events.Source) bool { return s.Rule != "" }).Rule
	parts := []doc.Line{
		linesOf(p.Path, p.Line, endLine(p)),
		doc.Text(string(p.Change)).In(doc.Warning),
		doc.Text(strings.Join(p.Judges, ", ")).In(doc.Muted),
		doc.Code(rule).After("rule ").In(doc.Muted),
	}
	if p.Standing == events.StandingReported || p.Standing == events.StandingUnconfirmed {
		parts = append(parts, doc.Text(confidence(p)).In(doc.Muted), doc.Code(p.ID).After("id ").In(doc.Muted))
	}
	var line doc.Line
	for _, part := range parts {
		if line.String() != "" {
			part = part.After(" · ")
		}
		line = append(line, part...)
	}
	return line
}

func confidence(p events.Point) string { return fmt.Sprintf("%.0f%% confidence", 100*p.Confidence) }

// endLine is the last line that a source gives for the finding's own place, or 0.
func endLine(p events.Point) int {
	return lists.Find(p.Sources, func(s events.Source) bool { return s.Path == p.Path && s.Line == p.Line && s.EndLine > p.Line }).EndLine
}

// linesOf names a place, which may be a range of lines.
func linesOf(path string, line, endLine int) doc.Line {
	if path == "" || line <= 0 || endLine <= line {
		return placeLine(path, line)
	}
	return doc.Code(fmt.Sprintf("%s:%d-%d", path, line, endLine)).At(path, line, endLine)
}

// replacement shows the first code that a judge offers in place of the faulty lines.
func replacement(p events.Point) doc.Block {
	for _, s := range p.Sources {
		if strings.TrimSpace(s.Replacement) != "" {
			return doc.Entry(doc.Join(doc.Text("Replace").Bold(), linesOf(s.Path, s.Line, s.EndLine).After(" "), doc.Text(" with:")), doc.Listing(s.Replacement))
		}
	}
	return doc.Block{}
}

// remarks lists suggestions or strengths that are not about a particular finding.
func remarks(points []events.Point) []doc.Block {
	return lists.Map(points, func(p events.Point) doc.Block {
		return doc.Entry(doc.Join(doc.Words(p.Title), credit(p.Judges), placeLine(p.Path, p.Line).After(" ")))
	})
}

func briefFinding(p events.Point) doc.Block {
	about := Join(" · ", string(p.Priority), Place(p.Path, p.Line), strings.Join(p.Judges, ", "), confidence(p))
	fix := lists.Find(p.Sources, func(s events.Source) bool { return s.Suggestion != "" }).Suggestion
	return textEntry(Join(" — ", wording.Clip(p.Title, briefTitle)+" ("+about+")", fix))
}
