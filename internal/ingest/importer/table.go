package importer

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/internal/lib/lists"
)

// The columns of vote and label tables.
const (
	columnItem      = "item"
	columnJudge     = "judge"
	columnVote      = "vote"
	columnGold      = "gold"
	columnReasoning = "reasoning"
	columnScore     = "score"
	columnOrder     = "order"
	columnModel     = "model"
	columnPrompt    = "prompt_version"
	columnPicked    = "picked"
)

// ErrHeader marks the errors of a table that lacks the columns wanted.
var ErrHeader = errors.New("the header")

func (p Place) missingHeader(columns string) error {
	return p.Errorf("%w row is missing; start the table with %s", ErrHeader, columns)
}

// table is the rows under a header.
type table struct {
	body      block
	separator rune
	columns   []string
	// judges and judgeColumns are set for a table with a column for each judge.
	judges, judgeColumns []string
	// buffer is shared by the CSV readers, because a large table needs millions of them, one after another.
	buffer *bufio.Reader
}

func columnFor(heading string) string {
	heading = strings.ToLower(strings.Trim(heading, " \t\u00a0\ufeff\"'*#`"))
	switch heading {
	case "review", "item_id", "item id":
		return columnItem
	case "verdict":
		return columnVote
	case "label":
		return columnGold
	}
	return heading
}

func (t *table) reader(text string) *csv.Reader {
	if t.buffer == nil {
		t.buffer = bufio.NewReader(nil)
	}
	t.buffer.Reset(strings.NewReader(text))
	r := csv.NewReader(t.buffer)
	r.Comma = t.separator
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	r.TrimLeadingSpace = t.separator != '\t'
	return r
}

func (t *table) has(columns ...string) bool {
	return !slices.ContainsFunc(columns, func(column string) bool { return !slices.Contains(t.columns, column) })
}

// findHeader skips any title rows. The header is the first row with an item column and one other known or expected column.
func findHeader(b block, expected ...string) (*table, bool) {
	const mostTitleRows, longestHeader = 50, 64 << 10
	rest := b.text
	for n := range mostTitleRows {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		for _, separator := range ",;\t| " {
			if len(line) > longestHeader || !strings.ContainsRune(line, separator) {
				continue
			}
			t := &table{body: block{rest, b.place.at(b.place.Line + n + 1)}, separator: separator}
			r := t.reader(line)
			r.LazyQuotes = true
			headings, _ := r.Read() // a title row need not be valid CSV
			t.columns = lists.Map(headings, columnFor)
			known := t.has(columnJudge) || t.has(columnVote) || t.has(columnGold) || slices.ContainsFunc(expected, func(column string) bool { return t.has(column) })
			// Words with spaces between them are prose, unless they are exactly the names of the columns.
			if separator == ' ' {
				known = len(headings) == 3 && t.has(columnJudge, columnVote) || len(headings) == 2 && t.has(columnGold)
			}
			if known && t.has(columnItem) {
				return t, true
			}
		}
	}
	return nil, false
}

// row is one line of a table. It is valid until the next is read.
type row struct {
	place   Place
	columns []string
	cells   []string
	// offset is the position in the table's body from which a new reader would read this row first.
	offset int
}

func (r row) get(column string) string {
	if i := slices.Index(r.columns, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// each calls read for every row that has data. The wanted columns must be there, once each.
func (t *table) each(wanted []string, read func(row) error) error {
	header := t.body.place.at(t.body.place.Line - 1)
	for _, column := range wanted {
		if i := slices.Index(t.columns, column); i < 0 || slices.Contains(t.columns[i+1:], column) {
			return header.Errorf("%w needs one %s column; name the columns %s", ErrHeader, column, strings.Join(wanted, ","))
		}
	}
	r := t.reader(t.body.text)
	for {
		offset := int(r.InputOffset())
		cells, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return header.at(header.Line+parse.StartLine).Errorf(`%w; put the whole cell in quotes, and double any quote inside it`, parse.Err)
		}
		line, _ := r.FieldPos(0)
		current := row{header.at(header.Line + line), t.columns, cells, offset}
		for i := range cells {
			cells[i] = norm.NFC.String(strings.TrimSpace(cells[i]))
			if i >= len(t.columns) && cells[i] != "" {
				return current.place.Errorf("the row has more cells than the header; put quotes around a cell that holds %q", t.separator)
			}
		}
		if current.isLayout() {
			continue
		}
		if err := read(current); err != nil {
			return err
		}
	}
}

// isLayout reports whether the row is empty, a ruled line, a comment, or the header again.
func (r row) isLayout() bool {
	blank := func(cells []string) bool {
		return !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, "-:=+") != "" })
	}
	if blank(r.cells) || strings.HasPrefix(r.cells[0], "# ") && blank(r.cells[1:]) {
		return true
	}
	return slices.EqualFunc(r.cells, r.columns, func(cell, column string) bool { return columnFor(cell) == column })
}
