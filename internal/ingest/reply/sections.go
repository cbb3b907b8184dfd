package reply

import (
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// The names of the sections of a judge's Markdown. A section under any other label has an empty name.
const (
	sectionVerdict     = "verdict"
	sectionReasoning   = "reasoning"
	sectionFindings    = "findings"
	sectionSuggestions = "suggestions"
	sectionStrengths   = "strengths"
	sectionJudge       = "judge"
	sectionScore       = "score"
)

// section is a label and the lines under it. Its first line is the text after the label on the same line.
type section struct {
	name  string
	lines []line
	// severity is what a label such as "Critical issues" says about the findings under it.
	severity events.Level
	// level is the level of the label's heading, or 0 if the label is not a heading.
	level int
	// hasText is set if any line is not blank. grouped is set if labels divide the list into groups. headed is set if its points are headings.
	hasText, grouped, headed bool
	// quoted says that the line above the label presents it as somebody else's, or as an example.
	quoted bool
}

// cutSections cuts the lines at their labels.
func cutSections(lines []line) []section {
	all := []section{{}}
	previous := ""
	for _, l := range lines {
		current := &all[len(all)-1]
		found := current.labelIn(l)
		name, severity := sectionFor(found.text)
		switch {
		case name != "" && !current.keeps(found, name, severity):
			first := l
			first.raw = found.value
			first.own = found.value
			all = append(all, section{name: name, severity: severity, level: found.level, quoted: name == sectionVerdict && presentsQuotation(previous)})
			all[len(all)-1].add(first)
		case name != "" || !found.marked || current.continuesWith(found, l):
			current.headed = current.headed || current.isList() && startsHeadedPoint(l.raw)
			current.add(l)
		default:
			all = append(all, section{lines: []line{l}})
		}
		if l.raw != "" {
			previous = l.own
		}
	}
	return all
}

func (s *section) add(l line) {
	s.lines = append(s.lines, l)
	s.hasText = s.hasText || l.raw != ""
}

func (s *section) isList() bool {
	return s.name == sectionFindings || s.name == sectionSuggestions || s.name == sectionStrengths
}

// labelIn returns a line's label, if it counts as one in this section. Inside a list, a label in a bullet or indented under one usually does not.
func (s *section) labelIn(l line) label {
	marker := bulletMarker.FindString(l.own)
	switch {
	case l.own == "", l.inList && indentOf(l.own) > 1 && (s.isList() || marker == "" || s.hasText):
		return label{}
	case marker == "":
		return labelOf(strings.TrimSpace(l.own))
	case s.isList() || s.name == sectionReasoning:
		// The whole reply may be a bulleted list of labels. So a label with no value, or a verdict that rejects, still starts a section.
		found := labelOf(l.own[len(marker):])
		name, severity := sectionFor(found.text)
		if name != "" && severity == "" && (found.value == "" || name == sectionVerdict && startsWithRejection(found.value)) {
			return found
		}
		return label{}
	}
	found := labelOf(l.own[len(marker):])
	found.marked = false
	return found
}

// keeps reports whether a line with a known label stays in this section, as a point or a point's field, instead of starting a new section.
func (s *section) keeps(found label, name string, severity events.Level) bool {
	if severity != "" {
		return found.value != "" || s.name == sectionSuggestions && s.level > 0 && found.level > s.level
	}
	isField := found.text == "suggestion" || name == sectionReasoning
	return isField && s.headed && (found.level == 0 || found.level > s.level+1)
}

// continuesWith reports whether a line with an unknown label continues the section, instead of ending it.
func (s *section) continuesWith(found label, l line) bool {
	switch {
	case s.name == sectionVerdict:
		return !s.hasText && (found.value == "" || found.level == 0) || startsWithVerdict(l.own)
	case s.name == sectionReasoning:
		return found.level == 0 && found.value != ""
	case !s.isList():
		return false
	case s.level > 0 && found.level > s.level, startsHeadedPoint(l.raw), found.level == 0 && (s.headed || isField(l.raw)):
		return true
	}
	s.grouped = s.grouped || !s.hasText
	return s.grouped && (found.level == 0 || s.level == 0)
}

func (s *section) text() string {
	raw := lists.Map(s.lines, func(l line) string { return l.raw })
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(strings.Join(raw, "\n")), "\n---"))
}

func (s *section) firstLine() string {
	line, _, _ := strings.Cut(s.text(), "\n")
	return line
}
