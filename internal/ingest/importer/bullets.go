package importer

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
)

var (
	bulletMarker = regexp.MustCompile(`^[ \t]*(?:(?:[-*+–]|\d{1,3}[.)])(?:[ \t\x{a0}]+|$)|•[ \t]*)`)
	// A numbered concern may be a heading, or bold with its number.
	numberedLead = regexp.MustCompile(`^(?:#+ +|(\*\*))\d{1,3}[.)] +`)
	boldText     = regexp.MustCompile(`\*\*(\S(?:[^*]*\S)?)\*\*`)
	// nothingRaised is what stands in a list that the layout asks for and the judge has no use for.
	nothingRaised = regexp.MustCompile(`(?i)^[*_(]*(?:n/a|(?:none|nothing|no (?:\w+ )?(?:concerns|suggestions|issues))(?: found| identified| noted| at this time)?)[*_).]*$`)
	ruleLine      = regexp.MustCompile(`^(?:[-*_] ?){3,}$`)
)

func indentOf(line string) int {
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(indent) + 3*strings.Count(indent, "\t")
}

// bullet is one point of a list: its first paragraph, and whatever is nested under it.
type bullet struct {
	title, detail []string
	indent        int
	// headed says that the point is a heading, to which all belongs until the next.
	headed bool
}

// bullets reads a list. Without any bullets, each paragraph is a point.
func bullets(lines []string) []events.Finding {
	var list []*bullet
	var open *bullet
	var code fence
	listed := false
	for _, line := range lines {
		inCode := code.cross(line)
		marker, lead := bulletMarker.FindString(line), numberedLead.FindStringSubmatch(line)
		switch {
		case inCode && open != nil:
			open.detail = append(open.detail, line)
		case inCode || ruleLine.MatchString(line):
			open = nil
		case lead != nil:
			open, listed = &bullet{title: []string{lead[1] + line[len(lead[0]):]}, detail: []string{""}, headed: true}, true
			list = append(list, open)
		case marker != "" && (open == nil || !listed || !open.headed && indentOf(line) < open.indent+2):
			if !listed && len(list) > 0 && list[len(list)-1].introduces() {
				list = list[:len(list)-1]
			}
			open, listed = &bullet{title: []string{line[len(marker):]}, indent: indentOf(line)}, true
			list = append(list, open)
		case open != nil && open.take(line, marker != ""):
		case line != "" && !listed:
			open = &bullet{title: []string{line}}
			list = append(list, open)
		default:
			open = nil // a closing remark is not a point
		}
	}
	var findings []events.Finding
	for _, b := range list {
		if finding := b.finding(); finding.Text() != "" {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 1 && nothingRaised.MatchString(findings[0].Text()) {
		return nil
	}
	return findings
}

// take adds a line that belongs to the bullet, and reports whether it does.
func (b *bullet) take(line string, nested bool) bool {
	switch {
	case line != "" && !nested && len(b.detail) == 0:
		b.title = append(b.title, strings.TrimSpace(line))
	case line == "" || b.headed || indentOf(line) > b.indent || len(b.detail) == 0 || b.detail[len(b.detail)-1] != "":
		b.detail = append(b.detail, line)
	default:
		return false
	}
	return true
}

// introduces reports whether a paragraph only leads up to the list.
func (b *bullet) introduces() bool { return strings.HasSuffix(b.title[len(b.title)-1], ":") }

func (b *bullet) finding() events.Finding {
	title := strings.TrimSpace(boldText.ReplaceAllString(strings.Join(b.title, " "), "$1"))
	detail := dedent(b.detail)
	if detail != "" {
		title = strings.TrimSuffix(title, ":")
	}
	return events.Finding{Title: title, Detail: detail}
}

// dedent removes the first line's indentation from all, so that code keeps its shape.
func dedent(lines []string) string {
	var text strings.Builder
	var indent string
	for _, line := range lines {
		if text.Len() == 0 {
			if line == "" {
				continue
			}
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		text.WriteString(strings.TrimPrefix(line, indent))
		text.WriteByte('\n')
	}
	return strings.TrimSpace(text.String())
}
