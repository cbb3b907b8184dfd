package reply

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

var (
	boldText = regexp.MustCompile(`\*\*(\S(?:[^*]*\S)?)\*\*`)
	// nothingRaised matches what a judge writes in place of an empty list, such as "None".
	nothingRaised = regexp.MustCompile(`(?i)^[*_(]*(?:n/a|(?:none|nothing|no (?:\w+ )?(?:concerns|suggestions|issues|findings|problems))(?: found| identified| noted| at this time)?)[*_).]*$`)
	// noneOfSeverity matches "None", "0" and the like after a severity, as in "Critical: 0".
	noneOfSeverity = regexp.MustCompile(`(?i)^\W*(?:0|n/a|none|nothing|no)` +
		`(?: (?:major|minor|critical|high|medium|low|significant|serious|blocking|security|other|new|further|severity|priority|or|issues|concerns|findings|problems|blockers|bugs|vulnerabilities))*` +
		`(?: were)?(?: (?:found|identified|noted|detected|observed|to report))?(?: in th(?:is|e) \w+| at this time)?[*_)]*(?:\.(?: [^.]{0,40}\.?)?)?[*_]*$`)
	contrast = regexp.MustCompile(`(?i)\b(?:but|however|except|although|though|apart from|other than|besides|yet|so far)\b`)
	// field matches a line that gives one property of a finding, such as "**Severity:** High".
	field = regexp.MustCompile(`(?i)^\s*(?:[-*+] +)?[*_]*(severity|priority|level|file|path|location|where|file:line|lines?|category|description|details?|problem|impact|why|evidence|confidence|fix|suggested fix|suggestion|recommendation)[*_]*:[*_]*\s*(.*)$`)
)

func isField(raw string) bool { return field.MatchString(head(raw)) }

// plainPoints reads a list without looking for severities and places.
func (s *section) plainPoints() []events.Finding {
	var all []events.Finding
	for _, p := range new(pointReader).read(s.lines) {
		f := withDetail(events.Finding{Title: p.text()}, p.detail)
		if f.Text() != "" && !nothingRaised.MatchString(f.Text()) {
			all = append(all, f)
		}
	}
	return all
}

// findings reads a list of findings or suggestions.
func (s *section) findings() []events.Finding {
	return lists.FlatMap(new(pointReader).read(s.lines), func(p *point) []events.Finding { return p.findings(s.severity) })
}

// looseFindings reads the points outside any list of findings that name a severity or a place.
func (s *section) looseFindings() []events.Finding {
	var all []events.Finding
	reader := pointReader{everyParagraph: true}
	for _, p := range reader.read(s.lines) {
		for _, f := range p.findings("") {
			if p.own && (f.Line > 0 || f.Severity != "" && !isRemark(p.text(), f)) {
				all = append(all, f)
			}
		}
	}
	return all
}

// isRemark reports whether a word such as "major" or "note" in a point is more likely prose than a severity.
func isRemark(text string, f events.Finding) bool {
	inParentheses := strings.HasPrefix(text, f.Title) && strings.HasSuffix(text, ")") && f.Severity != events.Critical && !explicitSeverity.MatchString(text)
	return remarkLead.MatchString(text) || inParentheses || strings.HasPrefix(strings.ToLower(text), "low risk")
}

var explicitSeverity = regexp.MustCompile(`(?i)severity|priority|\(P\d\)`)

// remarkLead matches the severity words that can also start an ordinary remark, such as "Note".
var remarkLead = regexp.MustCompile(`(?i)^[^\pL\[]*(?:note|info\w*|notice|hint|normal|important|error|warning|suggestion)\b`)

func (p *point) text() string {
	return strings.TrimSpace(boldText.ReplaceAllString(strings.Join(p.title, " "), "$1"))
}

// findings returns the point as a finding. If the point is only a severity, it returns the points under it, with that severity.
func (p *point) findings(inherited events.Level) []events.Finding {
	if severity := severityOfLabel(strings.ToLower(trimSymbols(p.text()))); severity != "" && inherited != severity && hasText(p.detail) {
		group := section{lines: p.detail, severity: severity}
		return group.findings()
	}
	var f events.Finding
	f.Severity, f.Title = cutSeverity(strings.Join(p.title, " "))
	f.Title = strings.TrimSpace(boldText.ReplaceAllString(f.Title, "$1"))
	f.Title = cutPlace(&f, f.Title)
	if f.Severity == "" && f.Path != "" {
		f.Severity, f.Title = cutSeverity(f.Title)
	}
	var detail []line
	for _, l := range p.detail {
		onlyField := readField(&f, l)
		if !onlyField {
			detail = append(detail, l)
		}
	}
	f = withDetail(f, detail)
	f.Severity = cmp.Or(f.Severity, inherited)
	if replacement, rest := cutSuggestionBlock(f.Detail); replacement != "" && (f.Title != "" || rest != "") {
		f.Replacement = replacement
		f.Detail = rest
	}
	if f.Path == "" {
		cutPlace(&f, head(f.Detail))
	}
	text := cmp.Or(f.Text(), p.text())
	saysNone := nothingRaised.MatchString(text) || f.Severity != "" && noneOfSeverity.MatchString(text) && !contrast.MatchString(text)
	if text == "" || saysNone && f.Path == "" {
		return nil
	}
	if !strings.ContainsFunc(f.Text(), unicode.IsLetter) {
		f.Title = cmp.Or(p.text(), f.Title)
	}
	return []events.Finding{f}
}

func withDetail(f events.Finding, detail []line) events.Finding {
	f.Detail = dedent(detail)
	if f.Detail != "" {
		f.Title = strings.TrimSuffix(f.Title, ":")
	}
	return f
}

// readField takes a finding's severity or place from a line of its detail, and reports whether the line has nothing else.
func readField(f *events.Finding, l line) bool {
	found := field.FindStringSubmatch(l.raw)
	if found == nil || l.code {
		return false
	}
	value := strings.Trim(found[2], "*_` ")
	switch strings.ToLower(found[1]) {
	case "severity", "priority", "level":
		word, rest, _ := strings.Cut(trimSymbols(value), " ")
		level, known := events.ParseLevel(trimSymbols(word))
		if level.Rank() > f.Severity.Rank() {
			f.Severity = level
		}
		return known && rest == ""
	case "file", "path", "location", "where", "file:line":
		if f.Path != "" {
			return false
		}
		rest := cutPlace(f, value)
		if f.Path == "" && !strings.Contains(value, " ") {
			f.Path = value
			return true
		}
		return rest == ""
	case "line", "lines":
		if line, end := parseLines(value); line > 0 && f.Line == 0 {
			f.Line, f.EndLine = line, end
			return true
		}
	}
	return false
}
