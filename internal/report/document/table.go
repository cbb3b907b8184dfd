package document

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	gutter = 2
	// minColumn is the least width that a column is narrowed to. A table that still does not fit becomes a list.
	minColumn = 14
)

func (t terminal) table(table Block, width int) []string {
	widths, fits := columnWidths(table, width)
	if !fits {
		return t.list(records(table), width)
	}
	head := lists.Map(table.Head, func(name Line) Line { return name.In(Muted) })
	return lists.FlatMap(append([][]Line{head}, table.Rows...), func(cells []Line) []string { return t.row(cells, widths) })
}

// columnWidths gives each column what it needs, and then narrows the widest until all fit.
func columnWidths(table Block, width int) (widths []int, fits bool) {
	widths = make([]int, len(table.Head))
	for _, cells := range append([][]Line{table.Head}, table.Rows...) {
		for i, cell := range cells {
			widths[i] = max(widths[i], min(columns(cell.String()), width), 1)
		}
	}
	excess := gutter*(len(widths)-1) - width
	for _, w := range widths {
		excess += w
	}
	for ; excess > 0; excess-- {
		widest := slices.Index(widths, slices.Max(widths))
		widths[widest]--
		if widths[widest] < minColumn {
			return nil, false
		}
	}
	return widths, true
}

func (t terminal) row(cells []Line, widths []int) []string {
	filled := make([][]Line, len(cells))
	height := 0
	for i, cell := range cells {
		filled[i] = fill(cell, widths[i])
		height = max(height, len(filled[i]))
	}
	lines := make([]string, height)
	for n := range lines {
		var out strings.Builder
		for i, rows := range filled {
			var part Line
			if n < len(rows) {
				part = rows[n]
			}
			out.WriteString(t.paintRow(part) + strings.Repeat(" ", max(widths[i]+gutter-columns(part.String()), 0)))
		}
		lines[n] = strings.TrimRight(out.String(), " ")
	}
	return lines
}

// records turns a table into a list with an entry for each row.
func records(table Block) Block {
	entries := make([]Block, len(table.Rows))
	for n, cells := range table.Rows {
		var fields []Block
		for i, cell := range cells[1:] {
			if cell.String() != "" {
				fields = append(fields, Paragraph(Join(table.Head[i+1], Text(": ")).In(Muted), cell))
			}
		}
		entries[n] = Block{Kind: KindEntry, Text: cells[0].Bold(), Blocks: fields}
	}
	return Bullets(entries...)
}
