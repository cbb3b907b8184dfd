package document

import (
	"regexp"
	"strings"
)

var bulletMark = regexp.MustCompile(`^(?:[-*•]|\d{1,2}[.)]) +`)

// Prose returns a long text as its writer laid it out: paragraphs, a paragraph
// for each line of a list, and fenced code. Nothing else in it is markup.
func Prose(text string) []Block {
	var blocks []Block
	var pending []string
	flush := func() {
		blocks = append(blocks, Paragraph(Words(strings.Join(pending, " "))))
		pending = nil
	}
	for lines := strings.Split(text, "\n"); len(lines) > 0; {
		line := lines[0]
		trimmed := strings.TrimSpace(lines[0])
		lines = lines[1:]
		switch {
		case strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"):
			flush()
			var code Block
			margin, _, _ := strings.Cut(line, "`")
			code, lines = listing(lines, margin)
			blocks = append(blocks, code)
		case trimmed == "" || bulletMark.MatchString(trimmed):
			flush()
			fallthrough
		default:
			pending = append(pending, trimmed)
		}
	}
	flush()
	return present(blocks)
}

// listing reads code up to its closing fence, and returns the lines after it.
func listing(lines []string, indent string) (code Block, rest []string) {
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), "```") {
			return code, lines[i+1:]
		}
		code.Kind = KindListing
		code.Lines = append(code.Lines, cleanCode(strings.TrimPrefix(line, indent)))
	}
	return code, nil
}

// Listing returns lines of code.
func Listing(code string) Block {
	var block Block
	for line := range strings.Lines(code) {
		block.Kind = KindListing
		block.Lines = append(block.Lines, cleanCode(strings.TrimRight(line, "\r\n")))
	}
	return block
}
