package document

import (
	"slices"
	"unicode/utf8"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Cut gives a document's limits: the most characters in each line, and the most entries in each list, table or quote.
type Cut struct{ Characters, Entries int }

// Shorten returns the document within the cut. Every section stays, and a list says how many entries it lost.
func (d Document) Shorten(c Cut) Document {
	return Document{Title: c.line(d.Title), Blocks: c.blocks(d.Blocks)}
}

// ShortenClosed is Shorten for the contents of closed folds only.
func (d Document) ShortenClosed(c Cut) Document {
	d.Blocks = edited(d.Blocks, func(b *Block) {
		if b.Closed {
			b.Blocks = c.blocks(b.Blocks)
		}
	})
	return d
}

// Collapsed returns the document for a view in which a reader cannot open a fold. A section that has only closed
// folds is replaced by a list of their headings, followed by hint, which says how to see more.
func (d Document) Collapsed(hint Line) Document {
	d.Blocks = edited(d.Blocks, func(b *Block) {
		if b.Kind != KindSection || slices.ContainsFunc(b.Blocks, func(inner Block) bool { return !inner.Closed }) {
			return
		}
		headings := lists.Map(b.Blocks, func(fold Block) Block { return Entry(fold.Text) })
		b.Blocks = []Block{Bullets(headings...), Paragraph(hint)}
	})
	return d
}

func (c Cut) blocks(blocks []Block) []Block {
	short := make([]Block, 0, len(blocks))
	for _, b := range blocks {
		kept, lost := c.block(b)
		short = append(short, kept)
		if lost > 0 {
			short = append(short, Paragraph(Textf("… and %d more.", lost).In(Muted)))
		}
	}
	return short
}

func (c Cut) block(b Block) (kept Block, lost int) {
	kept = Block{Kind: b.Kind, Text: c.line(b.Text), Head: b.Head, Closed: b.Closed}
	if b.Kind != KindSection && b.Kind != KindFold {
		lost = max(len(b.Blocks)+len(b.Rows)+len(b.Lines)-c.Entries, 0)
		b.Blocks = b.Blocks[:min(len(b.Blocks), c.Entries)]
	}
	kept.Blocks = c.blocks(b.Blocks)
	kept.Lines = lists.Map(b.Lines[:min(len(b.Lines), c.Entries)], func(code string) string { return wording.Clip(code, c.Characters) })
	for _, row := range b.Rows[:min(len(b.Rows), c.Entries)] {
		kept.Rows = append(kept.Rows, lists.Map(row, c.line))
	}
	if b.Kind == KindEntry && lost > 0 {
		// A list can hold only entries, so the note goes inside the entry.
		kept.Blocks = append(kept.Blocks, Paragraph(Text(wording.Ellipsis)))
		lost = 0
	}
	return kept, lost
}

func (c Cut) line(line Line) Line {
	var short Line
	left := c.Characters
	for _, span := range line {
		length := utf8.RuneCountInString(span.Text)
		span.Text = wording.Clip(span.Text, left)
		short = append(short, span)
		left -= length
		if left < 0 {
			break
		}
	}
	return short
}
