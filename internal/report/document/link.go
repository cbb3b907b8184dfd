package document

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Linker returns the web address of a file's lines, or "" if they have none. line is 0 for a whole file, and
// endLine is 0 for a single line. The path comes from a judge, so it cannot be trusted.
type Linker func(path string, line, endLine int) string

type place struct {
	path          string
	line, endLine int
}

// At returns the line marked as the name of a place in a file, so that it can become a link.
func (l Line) At(path string, line, endLine int) Line {
	return l.styled(func(s *Span) { s.place = place{path, line, endLine} })
}

// Linked returns the document with a link on each place that has an address. Only Markdown shows links.
func (d Document) Linked(link Linker) Document {
	d.Blocks = edited(d.Blocks, func(b *Block) {
		b.Text = b.Text.styled(func(s *Span) {
			if s.place.path != "" {
				s.url = destination(link(s.place.path, s.place.line, s.place.endLine))
			}
		})
	})
	return d
}

// edited returns a deep copy of the blocks, with edit applied to every block at any depth.
func edited(blocks []Block, edit func(*Block)) []Block {
	blocks = slices.Clone(blocks)
	for i := range blocks {
		edit(&blocks[i])
		blocks[i].Blocks = edited(blocks[i].Blocks, edit)
	}
	return blocks
}

var unsafeInLink = regexp.MustCompile(`[^\w:/?#@!&+,=.~%-]+`)

// destination returns a web address in a form that cannot end a Markdown link early, and "" for anything else.
func destination(url string) string {
	if !strings.HasPrefix(url, "https://") && !strings.HasPrefix(url, "http://") {
		return ""
	}
	return unsafeInLink.ReplaceAllStringFunc(url, func(text string) string {
		return "%" + strings.ReplaceAll(fmt.Sprintf("% X", text), " ", "%")
	})
}
