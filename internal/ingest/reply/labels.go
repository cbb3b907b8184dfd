package reply

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
)

var (
	verdictLabel  = regexp.MustCompile(`^(?:(?:my|our|final|overall|review|revised|updated|corrected|new) )*verdict$`)
	findingsLabel = regexp.MustCompile(`^(?:key concern|(?:(?:key|main|other|detailed|review|security|potential) )?(?:concerns|findings|issues|problems|bugs)(?: found| identified)?|(?:full )?review comments?|(?:required|requested) changes)$`)
	severityLabel = regexp.MustCompile(`^(?:(?:severity|priority) )?(must fix|should fix|non.?blocking|\w+?)(s?)((?:[ -](?:severity|priority|risk))?(?: (?:issues?|findings?|concerns?|problems?|bugs?|vulnerabilities|comments?))?)$`)
)

// sectionFor returns the section that a label starts, or "", and the severity that the label gives to its findings.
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
	// level is the level of the heading, or 0. marked is set if the label is a heading or is bold.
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
	// Text in inline code or quotation marks only mentions a label, so it is not one.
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
