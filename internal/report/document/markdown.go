package document

import (
	"html"
	"strconv"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

// Markdown returns the document as GitHub Flavored Markdown.
func (d Document) Markdown() string {
	var lines []string
	if len(d.Title) > 0 {
		lines = []string{"## " + inline(d.Title), ""}
	}
	return strings.Join(append(lines, markdownBlocks(d.Blocks, 3)...), "\n") + "\n"
}

// markdownBlocks returns the lines of blocks whose headings are at a level.
func markdownBlocks(blocks []Block, level int) []string {
	var lines []string
	for i, b := range blocks {
		if i > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, markdownBlock(b, level)...)
	}
	return lines
}

func markdownBlock(b Block, level int) []string {
	switch b.Kind {
	case KindNotice:
		return []string{"> " + inline(b.Text)}
	case KindQuote:
		return indent(markdownBlocks(b.Blocks, level), "> ", "> ")
	case KindListing:
		fence := Fence(strings.Join(b.Lines, " "))
		return append(append([]string{fence}, b.Lines...), fence)
	case KindSection:
		return append([]string{strings.Repeat("#", level) + " " + inline(b.Text), ""}, markdownBlocks(b.Blocks, level+1)...)
	case KindFold:
		// A code host acts on mentions inside HTML too, so a fold's heading must be gavel's own words.
		head := []string{"<details>", "<summary>" + html.EscapeString(b.Text.WithIcons()) + "</summary>", ""}
		return append(append(head, markdownBlocks(b.Blocks, level)...), "", "</details>")
	case KindBullets, KindNumbers:
		return markdownList(b, level)
	case KindTable:
		return markdownTable(b)
	default:
		return []string{inline(b.Text)}
	}
}

func markdownList(list Block, level int) []string {
	var lines []string
	for i, entry := range list.Blocks {
		marker := "- "
		if list.Kind == KindNumbers {
			marker = strconv.Itoa(i+1) + ". "
		}
		body := []string{inline(entry.Text)}
		if len(entry.Blocks) > 0 && entry.Blocks[0].Kind != KindBullets {
			body = append(body, "")
		}
		body = append(body, markdownBlocks(entry.Blocks, level)...)
		lines = append(lines, indent(body, marker, strings.Repeat(" ", len(marker)))...)
	}
	return lines
}

func markdownTable(table Block) []string {
	row := func(cells []Line) string { return "| " + strings.Join(lists.Map(cells, cell), " | ") + " |" }
	head := []string{row(table.Head), strings.Repeat("|---", len(table.Head)) + "|"}
	return append(head, lists.Map(table.Rows, row)...)
}

// indent puts first before the first line and rest before the others.
func indent(lines []string, first, rest string) []string {
	for i, line := range lines {
		lines[i] = strings.TrimRight(first+line, " ")
		first = rest
	}
	return lines
}
