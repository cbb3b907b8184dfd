package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// mostWordings is how many other judges' wordings of one point are shown.
const mostWordings = 3

// sourceNotes returns what a point's sources say beyond its title. Another judge's wording
// is shown if it is mostly new, so that a wrong merge does not hide a problem.
func sourceNotes(p events.Point) []doc.Block {
	said := vocabulary{}
	said.learn(p.Title)
	var why, how, also []doc.Block
	if detail := lists.Find(p.Details(), func(detail string) bool { return adds(detail, p.Title) }); detail != "" {
		why = explanation(detail)
	}
	var elsewhere doc.Line
	shown := map[string]bool{"": true, Place(p.Path, p.Line): true}
	for _, s := range p.Sources {
		var fix doc.Block
		if adds(s.Suggestion, p.Title) {
			fix = proseEntry(label("Fix"), s.Suggestion)
		}
		if len(how) == 0 && fix.Kind != "" {
			how = append(how, fix)
			fix = doc.Block{}
		}
		var at doc.Line
		if where := Place(s.Path, s.Line); !shown[where] {
			at = placeLine(s.Path, s.Line).After(" ")
			shown[where] = true
		}
		isNew := len(also) < mostWordings && said.learn(s.Text)
		if isNew {
			also = append(also, doc.Entry(doc.Join(doc.Text("Also "+s.Judge+": ").In(doc.Muted), doc.Words(s.Text), at), doc.Bullets(fix)))
		} else {
			elsewhere = append(elsewhere, at...)
		}
	}
	if elsewhere != nil {
		also = append(also, doc.Entry(doc.Join(doc.Text("Also at").In(doc.Muted), elsewhere)))
	}
	return slices.Concat(why, how, also)
}

func adds(text, title string) bool {
	return normalised(text) != "" && normalised(text) != normalised(title)
}

func normalised(text string) string { return strings.TrimRight(events.Fold(text), ".") }

// vocabulary is the set of words that a point has used so far. It keeps only their first letters, so that forms of one word match.
type vocabulary map[string]bool

// learn reports whether a text is mostly new, and if so remembers its words. The first text is always new. A
// later one needs at least three new words, and they must be more than two thirds of its words.
func (v vocabulary) learn(text string) bool {
	const shortest, stem, fewest = 4, 5, 3
	var fresh []string
	all := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) < shortest {
			continue
		}
		all++
		word = word[:min(len(word), stem)]
		if !v[word] {
			fresh = append(fresh, word)
		}
	}
	if len(v) > 0 && (len(fresh) < fewest || 3*len(fresh) <= 2*all) {
		return false
	}
	for _, word := range fresh {
		v[word] = true
	}
	return len(fresh) > 0
}

// explanation returns an entry for each bullet if the text is a list, and otherwise one entry for the whole text.
func explanation(text string) (blocks []doc.Block) {
	rest, listed := strings.CutPrefix(text, "- ")
	if !listed || strings.Contains(text, "```") {
		return []doc.Block{proseEntry(nil, text)}
	}
	for bullet := range strings.SplitSeq(rest, "\n- ") {
		blocks = append(blocks, proseEntry(nil, bullet))
	}
	return blocks
}

// proseEntry makes an entry of a text that may have paragraphs and code.
func proseEntry(lead doc.Line, text string) doc.Block {
	blocks := doc.Prose(splitSteps(text))
	switch {
	case len(blocks) == 0:
		return doc.Block{}
	case blocks[0].Kind == doc.KindParagraph:
		return doc.Entry(doc.Join(lead, blocks[0].Text), blocks[1:]...)
	case lead == nil:
		lead = label("Code")
	}
	return doc.Entry(lead, blocks...)
}

// splitSteps gives each step of "(1) … (2) …" in a long run-on text its own paragraph.
func splitSteps(text string) string {
	const long = 200
	if len(text) < long || strings.Contains(text, "\n") || !strings.Contains(text, " (2) ") {
		return text
	}
	var out strings.Builder
	for n := 1; ; n++ {
		mark := fmt.Sprintf("(%d) ", n)
		before, after, found := strings.Cut(text, " "+mark)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("\n\n" + mark)
		text = after
	}
}
