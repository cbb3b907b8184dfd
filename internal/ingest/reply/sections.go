package reply

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
)

// The sections of a judge's Markdown. The text under any other label has no name.
const (
	sectionVerdict     = "verdict"
	sectionReasoning   = "reasoning"
	sectionFindings    = "findings"
	sectionSuggestions = "suggestions"
	sectionStrengths   = "strengths"
	sectionJudge       = "judge"
	sectionScore       = "score"
)

// section is a label and the lines under it. The first line is the rest of the label's own.
type section struct {
	name  string
	lines []line
	// severity is what a label such as "Critical issues" says about the findings under it.
	severity events.Level
	// level is that of the label's heading, or 0.
	level int
	// hasText says that a line is not blank, grouped that labels divide the list, and headed that its points are headings.
	hasText, grouped, headed bool
	// quoted says that the line above the label presents it as somebody else's, or as an example.
	quoted bool
}

var (
	verdictLabel  = regexp.MustCompile(`^(?:(?:my|our|final|overall|review|revised|updated|corrected|new) )*verdict$`)
	findingsLabel = regexp.MustCompile(`^(?:key concern|(?:(?:key|main|other|detailed|review|security|potential) )?(?:concerns|findings|issues|problems|bugs)(?: found| identified)?|(?:full )?review comments?|(?:required|requested) changes)$`)
	severityLabel = regexp.MustCompile(`^(?:(?:severity|priority) )?(must fix|should fix|non.?blocking|\w+?)(s?)((?:[ -](?:severity|priority|risk))?(?: (?:issues?|findings?|concerns?|problems?|bugs?|vulnerabilities|comments?))?)$`)
)

func sectionFor(label string) (name string, severity events.Level) {
	switch label {
	case "":
		return "", ""
	case "reasoning", "rationale":
		return sectionReasoning, ""
	case "suggestions", "suggestion", "recommendations":
		return sectionSuggestions, ""
	case "strengths", "key strengths":
		return sectionStrengths, ""
	case "judge", "judge name":
		return sectionJudge, ""
	case "score":
		return sectionScore, ""
	case "note", "notes", "info", "information", "notice", "hint", "hints", "normal", "important", "error", "warning":
		// These are severities in a linter's output, but as labels they usually head a remark.
		return "", ""
	}
	if verdictLabel.MatchString(label) {
		return sectionVerdict, ""
	}
	if findingsLabel.MatchString(label) {
		return sectionFindings, ""
	}
	if severity := severityOfLabel(label); severity != "" {
		return sectionFindings, severity
	}
	return "", ""
}

// severityOfLabel reads "critical", "high priority issues", "nits" and their like.
func severityOfLabel(label string) events.Level {
	found := severityLabel.FindStringSubmatch(label)
	switch {
	case found == nil:
		return ""
	case found[1] == "must fix":
		return events.High
	case found[1] == "should fix":
		return events.Medium
	case strings.HasPrefix(found[1], "non") && strings.HasSuffix(found[1], "blocking"):
		return events.Low
	}
	level, known := events.ParseLevel(found[1])
	if !known {
		level, _ = events.ParseLevel(found[1] + found[2])
	}
	return level
}

// label is the start of a line such as "**Verdict:** APPROVE", "Verdict: APPROVE" or "## Verdict".
type label struct {
	// text is in lower case, and empty if the line has no label.
	text, value string
	// level is the heading's, or 0. marked says that the label is a heading or bold.
	level  int
	marked bool
}

var (
	aside          = regexp.MustCompile(`\s*\([^()]*\)$`)
	labelSeparator = regexp.MustCompile(`[:：]|(?i:verdict)[*_]*( [-–—=→] )`)
	leadingSymbols = regexp.MustCompile("^[^\\pL\\d*_`\"'“‘\\[(|#>+•-]*")
)

func labelOf(text string) label {
	const longest = 60
	rest := strings.TrimLeft(text, "#")
	l := label{level: len(text) - len(rest)}
	rest = strings.TrimSpace(leadingSymbols.ReplaceAllString(rest, ""))
	bold := strings.HasPrefix(rest, "**") || strings.HasPrefix(rest, "__")
	l.marked = bold || l.level > 0
	name := rest
	switch at := labelSeparator.FindStringSubmatchIndex(head(rest)); {
	case at != nil && at[2] >= 0:
		name, l.value = rest[:at[2]], rest[at[3]:]
	case at != nil:
		name, l.value = rest[:at[0]], rest[at[1]:]
	case bold && l.level == 0:
		name, l.value, _ = strings.Cut(rest[2:], rest[:2])
		l.marked = strings.TrimSpace(l.value) == ""
	}
	// A label in inline code or in quotation marks is only mentioned.
	if len(name) > longest || strings.ContainsAny(name, "`\"“‘|>") || strings.IndexAny(name, "'+") == 0 {
		return label{level: l.level, marked: l.level > 0}
	}
	name = aside.ReplaceAllString(strings.Trim(name, "*_ "), "")
	name = strings.TrimLeftFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	name = strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	l.text = strings.ToLower(strings.ReplaceAll(name, "_", " "))
	if strings.Count(rest[:len(rest)-len(l.value)], "**")%2 == 1 || strings.HasPrefix(l.value, "__") {
		l.value = strings.TrimPrefix(strings.TrimPrefix(l.value, "**"), "__")
	}
	l.value = strings.TrimSpace(l.value)
	return l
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
			first.raw, first.own = found.value, found.value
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

// labelIn allows for where the line stands. In a list, a bullet's lead-in and what is indented under it are no labels.
func (s *section) labelIn(l line) label {
	marker := bulletMarker.FindString(l.own)
	switch {
	case l.own == "", l.inList && indentOf(l.own) > 1 && (s.isList() || marker == "" || s.hasText):
		return label{}
	case marker == "":
		return labelOf(strings.TrimSpace(l.own))
	case s.isList() || s.name == sectionReasoning:
		// A reply may be one list of labels. A label with no value, or a verdict's with a known word, still starts a section.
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

// keeps reports whether a known label is only a part of the current point, or a point itself.
func (s *section) keeps(found label, name string, severity events.Level) bool {
	if severity != "" {
		return found.value != "" || s.name == sectionSuggestions && s.level > 0 && found.level > s.level
	}
	isField := found.text == "suggestion" || name == sectionReasoning
	return isField && s.headed && (found.level == 0 || found.level > s.level+1)
}

// continuesWith reports whether an unknown label goes on with the section, and does not end it.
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
	raw := make([]string, len(s.lines))
	for i, l := range s.lines {
		raw[i] = l.raw
	}
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(strings.Join(raw, "\n")), "\n---"))
}

func (s *section) firstLine() string {
	line, _, _ := strings.Cut(s.text(), "\n")
	return line
}
