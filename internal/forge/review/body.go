package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// describe returns a finding as Markdown, with the judges' words escaped. It clips each part so that the comment
// fits GitHub's limit even if every character needs escaping.
func describe(p events.Point) string {
	const mostDetails = 3
	details := slices.DeleteFunc(p.Details(), func(detail string) bool { return detail == p.Title })
	fix := lists.Find(p.Sources, func(s events.Source) bool { return s.Suggestion != "" }).Suggestion
	rule := lists.Find(p.Sources, func(s events.Source) bool { return s.Rule != "" }).Rule
	severity := string(p.Priority)
	if p.MustFix {
		severity += ", must fix"
	}
	blocks := []doc.Block{doc.Paragraph(doc.Words(wording.Clip(p.Title, 500)).Bold(), doc.Textf(" (%s)", severity))}
	for _, detail := range details[:min(len(details), mostDetails)] {
		blocks = append(blocks, doc.Prose(wording.Clip(detail, 1500))...)
	}
	if fix != "" {
		blocks = append(blocks, doc.Prose("Fix: "+wording.Clip(strings.Replace(fix, "```", "\n```", 1), 1000))...)
	}
	blocks = append(blocks, doc.Paragraph(
		doc.Text("Raised by "+wording.Clip(strings.Join(p.Judges, ", "), 500)),
		doc.Code(wording.Clip(rule, 200)).After(" · rule "), doc.Code(p.ID).After(" · finding ")))
	return strings.TrimSpace(doc.New(nil, blocks...).Markdown())
}

// quickAction is a line that GitLab carries out, such as /merge. Some of its versions do so even within code.
var quickAction = regexp.MustCompile(`(?m)^/\w`)

// DisarmQuickActions returns Markdown in which GitLab finds no command.
func DisarmQuickActions(markdown string) string {
	return quickAction.ReplaceAllString(strings.ReplaceAll(markdown, "\r", ""), `\$0`)
}

const suggestionStart = "\n\n<!-- gavel-suggestion -->\n"

// suggestion returns a judge's replacement as a block that the author can commit. Escaping or shortening would
// change the code, so ok is false for a replacement that would need either.
func suggestion(s events.Source, file *changedFile, gitLab bool) (block string, ok bool) {
	// GitLab takes a range of up to 100 lines.
	const mostLines, mostBytes = 100, 10_000
	last := max(s.Line, s.EndLine)
	if s.Replacement == "" || len(s.Replacement) > mostBytes || last-s.Line >= mostLines || !file.shows(s.Line, last) {
		return "", false
	}
	code := strings.TrimSuffix(strings.ReplaceAll(s.Replacement, "\r\n", "\n"), "\n")
	var present []string
	for number := s.Line; number <= last; number++ {
		present = append(present, file.lines[number].text)
	}
	if code == strings.Join(present, "\n") || strings.ContainsFunc(code, isHidden) || gitLab && quickAction.MatchString(code) {
		return "", false
	}
	fence := doc.Fence(code)
	info := "suggestion"
	if gitLab {
		info += fmt.Sprintf(":-%d+0", last-s.Line)
	}
	return suggestionStart + fence + info + "\n" + code + "\n" + fence, true
}

// isHidden reports whether a character could make code look different from what it does.
func isHidden(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

// fixedBody marks a comment as fixed. It keeps the text, because replies refer to it, and removes the suggestion.
func fixedBody(c *earlierComment, commit string) string {
	_, text, _ := strings.Cut(c.Body, "\n")
	text, _, _ = strings.Cut(text, suggestionStart)
	m := c.marker
	m.fixed = true
	return fmt.Sprintf("%s✅ **Fixed** as of %.12s.\n\n%s", m, commit, text)
}
