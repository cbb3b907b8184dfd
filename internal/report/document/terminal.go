package document

import (
	"slices"
	"strconv"
	"strings"
)

// narrowest is the least width that text gets, however deep it is indented.
const narrowest = 8

// Terminal returns the document as lines of at most width columns, in colour or not.
func (d Document) Terminal(width int, color bool) string {
	t := terminal{color: color}
	var lines []string
	if len(d.Title) > 0 {
		lines = append(t.wrap(d.Title.Bold(), width), t.paint(strings.Repeat("═", width), Span{Tone: Muted}))
	}
	return strings.Join(append(lines, t.blocks(d.Blocks, width)...), "\n") + "\n"
}

type terminal struct{ color, inList bool }

func (t terminal) blocks(blocks []Block, width int) []string {
	var lines []string
	for i, b := range blocks {
		// A quote stays with the line that says whose it is.
		if i > 0 && (b.Kind != KindQuote || blocks[i-1].Kind != KindParagraph) {
			lines = append(lines, "")
		}
		lines = append(lines, t.block(b, max(width, narrowest))...)
	}
	return lines
}

func (t terminal) block(b Block, width int) []string {
	switch b.Kind {
	case KindNotice:
		mark := t.paint("!", Span{Tone: Warning, Strong: true}) + " "
		return indent(t.wrap(b.Text, width-2), mark, mark)
	case KindQuote:
		bar := t.paint("│", Span{Tone: Muted}) + " "
		return indent(t.blocks(b.Blocks, width-2), bar, bar)
	case KindListing:
		return indent(t.listing(b.Lines, width-2), "  ", "  ")
	case KindSection, KindFold:
		if b.Kind == KindFold && b.Blocks[0].Kind == KindSection {
			return t.blocks(b.Blocks, width)
		}
		return append(t.heading(b.Text, width), t.blocks(b.Blocks, width)...)
	case KindBullets, KindNumbers:
		return t.list(b, width)
	case KindTable:
		return t.table(b, width)
	default:
		return t.wrap(b.Text, width)
	}
}

func (t terminal) heading(text Line, width int) []string {
	return append(t.wrap(text.Bold(), width), t.paint(strings.Repeat("─", min(columns(text.String()), width)), Span{Tone: Muted}))
}

func (t terminal) listing(code []string, width int) (lines []string) {
	for _, line := range code {
		for first := true; first || line != ""; first = false {
			var head string
			head, line = split(line, width)
			lines = append(lines, t.paint(head, Span{Code: true}))
		}
	}
	return lines
}

func (t terminal) list(list Block, width int) (lines []string) {
	digits := len(strconv.Itoa(len(list.Blocks)))
	// Where entries have more under them, a blank line shows where each begins.
	spaced := !t.inList && slices.ContainsFunc(list.Blocks, func(entry Block) bool { return len(entry.Blocks) > 0 })
	bullet := "• "
	if t.inList {
		bullet = "- "
	}
	t.inList = true
	for i, entry := range list.Blocks {
		marker := bullet
		if list.Kind == KindNumbers {
			number := strconv.Itoa(i + 1)
			marker = strings.Repeat(" ", digits-len(number)) + number + ". "
		}
		if spaced && i > 0 {
			lines = append(lines, "")
		}
		room := max(width-columns(marker), narrowest)
		body := t.wrap(entry.Text, room)
		for _, b := range entry.Blocks {
			body = append(body, t.block(b, room)...)
		}
		lines = append(lines, indent(body, marker, strings.Repeat(" ", columns(marker)))...)
	}
	return lines
}

// toneCodes are the ANSI codes for green, yellow, red and faint.
var toneCodes = map[Tone]string{Good: "32", Warning: "33", Bad: "31", Muted: "2"}

func (t terminal) paint(text string, style Span) string {
	var codes []string
	if style.Strong {
		codes = append(codes, "1")
	}
	if code, toned := toneCodes[style.Tone]; toned {
		codes = append(codes, code)
	} else if style.Code {
		codes = append(codes, "36")
	}
	if !t.color || len(codes) == 0 || text == "" {
		return text
	}
	return "\x1b[" + strings.Join(codes, ";") + "m" + text + "\x1b[0m"
}
