package reply

import (
	"regexp"
	"sort"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extensionast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// line is one line of prose, with what the Markdown parser found out about it.
type line struct {
	number int
	// raw is the line as it was written.
	raw string
	// own is the judge's own words in the line: raw without any struck-out words. It is empty for code or a quotation.
	own string
	// code says that the line belongs to a fenced block.
	code   bool
	inList bool
}

// markdown parses only the syntax that tells the judge's own words from quotations and code. It leaves out HTML blocks,
// which would swallow the lines after a tag, and underlined headings, since a rule below a paragraph would look like one.
var markdown = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(extension.NewStrikethroughParser(), 500),
	),
)

// deepNesting matches the quotations and lists that take the parser quadratic time.
var deepNesting = regexp.MustCompile(`(?m)^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){101}.*\w|>{101}`)

// readLines parses Markdown, and returns its lines.
func readLines(prose string) []line {
	source := []byte(prose)
	r := lineReader{own: []byte(prose)}
	offset := 0
	for raw := range strings.Lines(prose) {
		r.lines = append(r.lines, line{number: len(r.lines) + 1, raw: strings.TrimRightFunc(raw, unicode.IsSpace)})
		r.starts = append(r.starts, offset)
		offset += len(raw)
	}
	r.visit(markdown.Parse(text.NewReader(source)), nesting{})
	for i := range r.lines {
		l := &r.lines[i]
		own := string(r.own[r.starts[i] : r.starts[i]+len(l.raw)])
		l.own = strings.TrimRightFunc(strings.ReplaceAll(own, hidden, ""), unicode.IsSpace)
		if l.own != l.raw {
			l.own = strings.ReplaceAll(l.own, "~", "")
		}
		if l.code {
			l.own = ""
		}
	}
	return r.lines
}

// hidden is written over the bytes that are not the judge's own words. It is safe as a marker, because input with a NUL is refused.
const hidden = "\x00"

type lineReader struct {
	lines  []line
	starts []int
	own    []byte
}

// nesting says which kinds of node a node is inside.
type nesting struct{ list, quote, struck bool }

func (r *lineReader) visit(node ast.Node, in nesting) {
	switch node := node.(type) {
	case *ast.List:
		in.list = true
	case *ast.Blockquote:
		in.quote = true
	case *extensionast.Strikethrough:
		in.struck = true
	case *ast.Text:
		if in.struck {
			r.hide(node.Segment.Start, node.Segment.Stop)
		}
	case *ast.FencedCodeBlock:
		r.markFence(node, in)
	}
	if node.Type() == ast.TypeBlock {
		for _, segment := range node.Lines().Sliced(0, node.Lines().Len()) {
			i := r.lineAt(segment.Start)
			r.lines[i].inList = in.list
			// A line without ">" may continue a quotation, or be the judge's answer to it. It is hidden unless it states a rejection.
			if node.IsRaw() || in.quote && !objectsBelowQuotation(r.lines[i].raw) {
				r.hide(r.starts[i], r.starts[i]+len(r.lines[i].raw))
			}
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		r.visit(child, in)
	}
}

func objectsBelowQuotation(raw string) bool {
	return !strings.HasPrefix(strings.TrimSpace(raw), ">") && statedRejection.MatchString(raw)
}

func (r *lineReader) markFence(node *ast.FencedCodeBlock, in nesting) {
	if node.Lines().Len() == 0 || in.quote {
		return
	}
	opening := r.lineAt(node.Lines().At(0).Start) - 1
	closing := opening + node.Lines().Len() + 1
	for i := max(opening, 0); i <= closing && i < len(r.lines); i++ {
		if i < closing || startsFence(r.lines[i].raw) {
			r.lines[i].code = true
			r.lines[i].inList = in.list
		}
	}
}

func (r *lineReader) lineAt(offset int) int { return sort.SearchInts(r.starts, offset+1) - 1 }

func (r *lineReader) hide(start, end int) {
	for i := start; i < end; i++ {
		r.own[i] = hidden[0]
	}
}
