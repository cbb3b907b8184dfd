package reply

import (
	"regexp"
	"strings"
)

// readTable makes a point of each row, whose cells become its fields. It returns the number of lines that the table has.
func (r *pointReader) readTable(lines []line) int {
	headings := cells(lines[0].raw)
	n := 2
	for ; n < len(lines) && strings.Contains(lines[n].raw, "|"); n++ {
		p := &point{bullet: true}
		for i, cell := range cells(lines[n].raw) {
			heading := ""
			if i < len(headings) {
				heading = strings.Trim(headings[i], "*_ ")
			}
			switch {
			case cell == "" || numberColumn.MatchString(heading):
			case p.title == nil && titleColumn.MatchString(heading):
				p.title = []string{cell}
			case isField(heading + ": " + cell):
				p.detail = append(p.detail, line{raw: heading + ": " + cell})
			default:
				p.detail = append(p.detail, line{raw: cell})
			}
		}
		if p.title == nil {
			p.title = []string{""}
		}
		r.start(p, lines[n])
	}
	r.open = nil
	return n
}

var (
	numberColumn = regexp.MustCompile(`(?i)^(?:#|no\.?|id)$`)
	titleColumn  = regexp.MustCompile(`(?i)issue|finding|problem|title|concern|description|summary|comment|message`)
)

func cells(row string) []string {
	row = strings.Trim(strings.TrimSpace(strings.ReplaceAll(row, `\|`, hidden)), "|")
	all := strings.Split(row, "|")
	for i, cell := range all {
		all[i] = strings.ReplaceAll(strings.TrimSpace(cell), hidden, "|")
	}
	return all
}
