package document

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/gavel/gavel/internal/lib/lists"
)

// columns is the room that text takes in a terminal.
func columns(text string) int { return uniseg.StringWidth(text) }

// split returns as much of text as fits in width, but at least one character, and the rest.
func split(text string, width int) (head, rest string) {
	rest = text
	state := -1
	for rest != "" {
		_, after, needs, next := uniseg.FirstGraphemeClusterInString(rest, state)
		width -= needs
		if width < 0 && len(rest) < len(text) {
			break
		}
		rest = after
		state = next
	}
	return text[:len(text)-len(rest)], rest
}

// wrap returns a line as painted rows of at most width columns.
func (t terminal) wrap(line Line, width int) []string {
	return lists.Map(fill(line, width), t.paintRow)
}

func (t terminal) paintRow(row Line) string {
	var out strings.Builder
	for _, span := range row {
		out.WriteString(t.paint(span.Text, span))
	}
	return out.String()
}

// fill breaks a line into rows at its spaces, and within a word only when no row could hold it.
func fill(line Line, width int) []Line {
	f := filler{width: width, rows: make([]Line, 1)}
	for _, word := range words(line) {
		needs := columns(word.String())
		switch {
		case f.used == 0:
		case f.used+1+needs <= width || needs > width && f.used+narrowest <= width:
			f.add(spaceBetween(f.rows[len(f.rows)-1], word))
		default:
			f.newRow()
		}
		for _, span := range word {
			f.add(span)
		}
	}
	return f.rows
}

// spaceBetween returns the space to put before a word. It takes its neighbours' style if they share one, so that a phrase needs one colour code.
func spaceBetween(row, word Line) Span {
	var space Span
	if sameStyle(row[len(row)-1], word[0]) {
		space = word[0]
	}
	space.Text = " "
	return space
}

type filler struct {
	rows        []Line
	width, used int
}

func (f *filler) newRow() {
	f.rows = append(f.rows, nil)
	f.used = 0
}

func (f *filler) add(span Span) {
	for rest := span.Text; rest != ""; {
		head, tail := split(rest, f.width-f.used)
		needs := columns(head)
		if f.used > 0 && f.used+needs > f.width {
			f.newRow()
			continue
		}
		row := &f.rows[len(f.rows)-1]
		if last := len(*row) - 1; last >= 0 && sameStyle((*row)[last], span) {
			(*row)[last].Text += head
		} else {
			span.Text = head
			*row = append(*row, span)
		}
		rest = tail
		f.used += needs
	}
}

func sameStyle(a, b Span) bool {
	a.Text = b.Text
	return a == b
}

// words splits a line at its spaces. A word may have several styles.
func words(line Line) []Line {
	var all []Line
	within := false
	for _, span := range line {
		if span.Icon {
			continue
		}
		for i, part := range strings.Split(span.Text, " ") {
			within = within && i == 0
			if part == "" {
				continue
			}
			if !within {
				all = append(all, nil)
				within = true
			}
			span.Text = part
			all[len(all)-1] = append(all[len(all)-1], span)
		}
	}
	return all
}
