package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	doc "github.com/gavel/gavel/internal/report/document"
)

// verdicts shows every seat with its reasoning. Seats are not a list, so that
// shortening a report never drops a dissenting one.
func verdicts(d *events.Decision, styleOf styler) doc.Block {
	var blocks []doc.Block
	for _, judge := range d.Judges {
		blocks = append(blocks, doc.Paragraph(seatLine(judge, styleOf, "")), doc.Quote(doc.Prose(cmp.Or(judge.Summary, firstRemark(d, judge.Judge)))...))
		if judge.Refusal != "" && judge.Status != events.Missing {
			blocks = append(blocks, doc.Paragraph(doc.Words("A later verdict was refused: "+judge.Refusal).In(doc.Warning)))
		}
	}
	return doc.Section(heading("📊", "Judge Verdicts"), blocks...)
}

// firstRemark returns a judge's first finding or suggestion, which is shown if the judge gave no reasoning.
func firstRemark(d *events.Decision, judge string) string {
	for _, points := range [][]events.Point{d.Findings, d.Suggestions} {
		for _, p := range points {
			if i := slices.IndexFunc(p.Sources, func(s events.Source) bool { return s.Judge == judge }); i >= 0 {
				return p.Sources[i].Text
			}
		}
	}
	return ""
}

// explainedVerdicts shows only the verdicts that have reasoning or a refusal, for a policy whose own table has the votes.
func explainedVerdicts(d *events.Decision, styleOf styler) doc.Block {
	speaking := *d
	speaking.Judges = slices.DeleteFunc(slices.Clone(d.Judges), func(j events.Judge) bool { return j.Summary == "" && j.Refusal == "" })
	return verdicts(&speaking, styleOf)
}

func seatStyle(judge events.Judge, styleOf styler) (style, string) {
	if judge.Status != events.Counted {
		return absent, "no vote (" + string(judge.Status) + ")"
	}
	word, conditions, conditional := strings.Cut(Phrase(judge.Verdict), " with ")
	word = upper(word)
	if conditional {
		word += " with " + conditions
	}
	return styleOf(judge.Verdict), word
}

// seatLine gives a judge's verdict, and its score with the scale after it.
func seatLine(judge events.Judge, styleOf styler, scale string) doc.Line {
	look, word := seatStyle(judge, styleOf)
	said := doc.Text(word).In(look.tone)
	if judge.Score != nil && judge.Status == events.Counted {
		score := doc.Text("score " + figure(*judge.Score) + scale)
		if word != "" {
			score = score.After(" · ")
		}
		said = doc.Join(said, score)
	}
	return doc.Join(doc.Join(doc.Icon(look.icon), doc.Text(judge.Judge+":")).Bold(), said.After(" "))
}

// staging says how far a staged review went, as in "2 of 5 judges, up to stage 1". It is empty without stages.
func staging(d *events.Decision, stage int, asked []string) string {
	if stage == 0 {
		return ""
	}
	seats := wording.Count(len(d.Settings.Judges), "judge")
	if slices.Contains(asked, aggregate.PersonSeat) {
		return fmt.Sprintf("%d of %s, and then a person", len(asked)-1, seats)
	}
	return fmt.Sprintf("%d of %s, up to stage %d", len(asked), seats, stage)
}
