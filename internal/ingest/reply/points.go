package reply

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

var (
	bulletMarker = regexp.MustCompile(`^[ \t]*(?:(?:[-*+–]|\d{1,3}[.)])(?:[ \t]+|$)|•[ \t]*)`)
	// A numbered point may be a heading, or bold with its number.
	numberedLead = regexp.MustCompile(`^(?:#+ +|(\*\*))(?:(?i:issue|finding|bug|vuln\w*) #?)?\d{1,3}[.):] +`)
	headingLead  = regexp.MustCompile(`^#+ +`)
	boldLine     = regexp.MustCompile(`^(?:\*\*[^*]+\*\*|__[^_]+__):?$`)
	ruleLine     = regexp.MustCompile(`^(?:[-*_=] ?){3,}$`)
	tableRule    = regexp.MustCompile(`^\s*\|?(?:\s*:?-+:?\s*\|)+(?:\s*:?-+:?\s*)?$`)
)

func indentOf(line string) int {
	indent := leadingBlanks(line)
	return len(indent) + 3*strings.Count(indent, "\t")
}

// point is one entry of a list: its first paragraph, and whatever is nested under it.
type point struct {
	title  []string
	detail []line
	indent int
	// headed says that the point is a heading, which owns every line up to the next heading.
	headed bool
	// bullet is set if the point has a list marker or is a table's row. own is set if it is the judge's own words, and not a quotation.
	bullet, own bool
}

// startsHeadedPoint reports whether a line is a heading that states a finding, and does not only name a group of them.
func startsHeadedPoint(raw string) bool {
	if numberedLead.MatchString(raw) {
		return true
	}
	if !headingLead.MatchString(raw) && !boldLine.MatchString(raw) {
		return false
	}
	title := headingLead.ReplaceAllString(raw, "")
	severity, rest := cutSeverity(title)
	return severity != "" && rest != "" && severityOfLabel(labelOf(raw).text+" "+labelOf(raw).value) == "" || placeInText.MatchString(title)
}

// pointReader cuts lines into points. It reads lines and not Markdown's lists, because
// judges also write "•" bullets, numbers that start at 2, and points under headings.
type pointReader struct {
	points []*point
	open   *point
	// listed says that a bullet has been seen. A paragraph after that is a closing remark, and not a point.
	listed bool
	// everyParagraph keeps those remarks too.
	everyParagraph bool
}

func (r *pointReader) read(lines []line) []*point {
	for i := 0; i < len(lines); i++ {
		if i+1 < len(lines) && !lines[i].code && tableRule.MatchString(lines[i+1].raw) && (r.open == nil || !r.open.headed) {
			i += r.readTable(lines[i:]) - 1
			continue
		}
		r.readLine(lines[i], lines[i+1:])
	}
	return r.points
}

func (r *pointReader) readLine(l line, following []line) {
	marker := bulletMarker.FindString(l.raw)
	isHeading := headingLead.MatchString(l.raw) || boldLine.MatchString(l.raw)
	inHeaded := r.open != nil && r.open.headed
	switch {
	case l.code && r.open != nil:
		r.open.detail = append(r.open.detail, l)
	case l.code || ruleLine.MatchString(l.raw):
		r.open = nil
	case startsHeadedPoint(l.raw), isHeading && !isField(l.raw) && headsParagraph(following) && (!inHeaded || l.raw[0] == '#'):
		title := headingLead.ReplaceAllString(numberedLead.ReplaceAllString(l.raw, "$1"), "")
		r.start(&point{title: []string{title}, detail: []line{{}}, headed: true, bullet: true}, l)
	case isHeading && !isField(l.raw) && (!inHeaded || l.raw[0] == '#') && hasText(following):
		r.open = nil // the heading of a group
	case r.open != nil && isField(l.raw) && (marker == "" || inHeaded || indentOf(l.raw) > r.open.indent || !r.open.bullet):
		r.open.detail = append(r.open.detail, l)
	case marker != "" && (r.open == nil || !r.open.bullet || !inHeaded && indentOf(l.raw) < r.open.indent+2):
		if last := len(r.points) - 1; last >= 0 && r.points[last].introduces() {
			r.points = r.points[:last]
		}
		r.start(&point{title: []string{l.raw[len(marker):]}, indent: indentOf(l.raw), bullet: true}, l)
	case !inHeaded && marker == "" && indentOf(l.raw) == 0 && startsFinding(l.raw):
		r.start(&point{title: []string{l.raw}}, l)
	case r.open != nil && r.open.accepts(l, marker != ""):
		r.open.add(l, marker != "")
	case l.raw != "" && (!r.listed || r.everyParagraph):
		r.start(&point{title: []string{l.raw}}, l)
	default:
		r.open = nil
	}
}

func (r *pointReader) start(p *point, l line) {
	p.own = l.own != ""
	r.points = append(r.points, p)
	r.open = p
	r.listed = r.listed || p.bullet
}

func firstText(lines []line) string {
	return lists.Find(lines, func(l line) bool { return l.raw != "" }).raw
}

func hasText(lines []line) bool { return firstText(lines) != "" }

// headsParagraph reports whether the lines after a heading describe one finding, and are not a list of several.
func headsParagraph(following []line) bool {
	next := firstText(following)
	return isField(next) || next != "" && !bulletMarker.MatchString(next) && !strings.HasPrefix(next, "#") && !strings.HasPrefix(next, "|") && !startsHeadedPoint(next) && !startsFinding(next)
}

// accepts reports whether a line belongs to the point.
func (p *point) accepts(l line, isBullet bool) bool {
	afterBlank := len(p.detail) > 0 && p.detail[len(p.detail)-1].raw == ""
	return l.raw == "" || p.headed || !afterBlank || indentOf(l.raw) > p.indent || isBullet
}

func (p *point) add(l line, isBullet bool) {
	if l.raw != "" && !isBullet && len(p.detail) == 0 && !placedTitle.MatchString(p.title[0]) {
		p.title = append(p.title, strings.TrimSpace(l.raw))
	} else {
		p.detail = append(p.detail, l)
	}
}

// introduces reports whether a paragraph only leads up to a list.
func (p *point) introduces() bool {
	return !p.bullet && strings.HasSuffix(p.title[len(p.title)-1], ":") && !startsFinding(p.title[0])
}

// dedent joins lines without the first one's indentation, so that code keeps its shape.
func dedent(lines []line) string {
	var text strings.Builder
	indent := leadingBlanks(firstText(lines))
	for _, l := range lines {
		text.WriteString(strings.TrimPrefix(l.raw, indent) + "\n")
	}
	return strings.TrimSpace(text.String())
}
