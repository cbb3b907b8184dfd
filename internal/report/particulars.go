package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// mostWordings is how many other judges' wordings of one point are shown.
const mostWordings = 3

// particulars are what a point's sources say beyond its title. Another judge's wording
// is shown if it is mostly new, so that a wrong merge does not hide a problem.
func particulars(p events.Point) []doc.Block {
	said := vocabulary{}
	said.learn(p.Title)
	var why, how, also []doc.Block
	var elsewhere doc.Line
	shown := map[string]bool{"": true, place(p.Path, p.Line): true}
	for _, s := range p.Sources {
		if len(why) == 0 && adds(s.Detail, p.Title) {
			why = explanation(s.Detail)
		}
		var fix doc.Block
		if adds(s.Suggestion, p.Title) {
			fix = proseEntry(label("Fix"), s.Suggestion)
		}
		if len(how) == 0 && fix.Kind != "" {
			how, fix = append(how, fix), doc.Block{}
		}
		var at doc.Line
		if where := place(s.Path, s.Line); !shown[where] {
			at = placeLine(s.Path, s.Line).After(" ")
			shown[where] = true
		}
		if len(also) < mostWordings && said.learn(s.Text) {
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

func adds(text, title string) bool { return gist(text) != "" && gist(text) != gist(title) }

func gist(text string) string { return strings.TrimRight(events.Fold(text), ".") }

// vocabulary holds the beginnings of the words that a point has used so far.
type vocabulary map[string]bool

// learn reports whether at least three of a text's words, and more than two thirds, are new. If so, or if it is the first, it takes them in.
func (v vocabulary) learn(text string) bool {
	const shortest, stem, fewest = 4, 5, 3
	var fresh []string
	all := 0
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) < shortest {
			continue
		}
		if all, word = all+1, word[:min(len(word), stem)]; !v[word] {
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

// explanation gives an entry for each bullet of a text that is a list, and else one for the whole.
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
	blocks := doc.Prose(unfold(text))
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

// unfold gives each step of "(1) … (2) …" in a long run-on text its own paragraph.
func unfold(text string) string {
	const long = 200
	if len(text) < long || strings.Contains(text, "\n") || !strings.Contains(text, " (2) ") {
		return text
	}
	var out strings.Builder
	for n := 1; ; n++ {
		mark := fmt.Sprintf("(%d) ", n)
		before, after, found := strings.Cut(text, " "+mark)
		if out.WriteString(before); !found {
			return out.String()
		}
		out.WriteString("\n\n" + mark)
		text = after
	}
}
