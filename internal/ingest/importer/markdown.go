package importer

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
)

// The sections of a judge's Markdown.
const (
	sectionVerdict     = "verdict"
	sectionReasoning   = "reasoning"
	sectionConcerns    = "concerns"
	sectionSuggestions = "suggestions"
	sectionStrengths   = "strengths"
	sectionJudge       = "judge"
	sectionScore       = "score"
)

// section is a label that gavel knows, and the lines under it. The first is the rest of the label's line.
type section struct {
	name  string
	place Place
	lines []string
}

func sectionFor(label string) string {
	switch label {
	case "verdict", "final verdict", "my verdict", "overall verdict":
		return sectionVerdict
	case "reasoning", "rationale":
		return sectionReasoning
	case "key concerns", "key concern", "concerns", "findings":
		return sectionConcerns
	case "suggestions", "suggestion", "recommendations":
		return sectionSuggestions
	case "strengths", "key strengths":
		return sectionStrengths
	case "judge", "judge name":
		return sectionJudge
	case "score":
		return sectionScore
	}
	return ""
}

var aside = regexp.MustCompile(`\s*\([^()]*\)$`)

// labelOf reads a line such as "**Verdict:** APPROVE", "Verdict: APPROVE" or
// "## Verdict". It returns the label in lower case, or "" for a line without one.
func labelOf(line string) (label, value string) {
	const longest = 60
	rest := strings.TrimLeft(line, "# ")
	marked := strings.HasPrefix(line, "#") || strings.HasPrefix(rest, "**") || strings.HasPrefix(rest, "__")
	label, value, colon := strings.Cut(rest, ":")
	if !colon && !strings.HasPrefix(line, "#") {
		label, value, _ = strings.Cut(strings.TrimPrefix(rest, "**"), "**")
	}
	if len(label) > longest || !marked && (!colon || bulletMarker.MatchString(line)) || bulletMarker.MatchString(rest) && rest[0] == '*' {
		return "", ""
	}
	label = aside.ReplaceAllString(strings.Trim(label, "*_ "), "")
	label = strings.ToLower(strings.TrimFunc(label, func(r rune) bool { return !unicode.IsLetter(r) }))
	if sectionFor(label) == "" && (!marked || !colon && strings.TrimSpace(value) != "") {
		return "", ""
	}
	return label, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(value, "**"), "__"))
}

// sections cuts a text at its labels. What stands under an unknown one is left
// out, unless it goes on with the reasoning or heads a group of bullets.
func sections(b block) []section {
	all := []section{{}}
	var code fence
	grouped, place := false, b.place
	for line := range strings.Lines(b.text) {
		line = strings.TrimRightFunc(strings.ReplaceAll(line, "\u00a0", " "), unicode.IsSpace)
		current := &all[len(all)-1]
		label, value := "", ""
		if !code.cross(line) {
			label, value = current.labelOf(line)
		}
		switch {
		case sectionFor(label) != "":
			all, grouped = append(all, section{sectionFor(label), place, []string{value}}), false
		case label == "", current.name == sectionReasoning && line[0] != '#' && value != "":
			current.lines = append(current.lines, line)
		case current.isList() && (grouped || current.text() == ""):
			if grouped = true; value != "" {
				current.lines = append(current.lines, "- "+line)
			}
		default:
			all = append(all, section{})
		}
		place.Line++
	}
	return all
}

func (s *section) isList() bool {
	return s.name == sectionConcerns || s.name == sectionSuggestions || s.name == sectionStrengths
}

// labelOf allows for where the line stands. In a list, a bullet's lead-in and what is indented under it are no labels.
func (s *section) labelOf(line string) (label, value string) {
	if s.isList() {
		if indentOf(line) > 1 || bulletMarker.MatchString(strings.TrimLeft(line, "#* ")) && !isHeadingOfSection(line) {
			return "", ""
		}
		return labelOf(line)
	}
	if marker := bulletMarker.FindString(line); marker != "" && s.name != sectionReasoning {
		line = line[len(marker):]
	}
	return labelOf(strings.TrimSpace(line))
}

// isHeadingOfSection tells "## 4. Suggestions" from a numbered concern.
func isHeadingOfSection(line string) bool {
	label, value := labelOf(line)
	return sectionFor(label) != "" && value == ""
}

func (s *section) text() string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(strings.Join(s.lines, "\n")), "\n---"))
}

func (s *section) firstLine() string {
	line, _, _ := strings.Cut(s.text(), "\n")
	return line
}

func hasVerdictLabel(text string) bool {
	if !strings.Contains(strings.ToLower(text), sectionVerdict) {
		return false
	}
	for _, s := range sections(block{text: text}) {
		// "Verdict:" may also be the line of prose before a judge's JSON.
		if first := s.firstLine(); s.name == sectionVerdict && !strings.HasPrefix(first, "```") && !strings.HasPrefix(first, "{") {
			return true
		}
	}
	return false
}

// parseMarkdown reads one judge's verdict in the layout with bold labels.
func parseMarkdown(b block) (*events.Verdict, error) {
	v := new(events.Verdict)
	var reasoning []string
	for _, s := range sections(b) {
		switch s.name {
		case sectionVerdict:
			if err := s.readWord(v); err != nil {
				return nil, err
			}
		case sectionReasoning:
			reasoning = append(reasoning, s.text())
		case sectionConcerns:
			v.Findings = append(v.Findings, bullets(s.lines)...)
		case sectionSuggestions:
			v.Suggestions = append(v.Suggestions, bullets(s.lines)...)
		case sectionStrengths:
			v.Strengths = append(v.Strengths, bullets(s.lines)...)
		case sectionJudge:
			v.Judge = strings.Trim(s.firstLine(), "*_` ")
		case sectionScore:
			v.Score = scoreIn(s.firstLine())
		}
	}
	if v.Verdict == "" {
		return nil, b.place.at(0).Errorf("the Verdict label has no verdict after it; write one such as **Verdict:** APPROVE")
	}
	v.Reasoning = strings.Join(reasoning, "\n\n")
	return v, nil
}

var (
	remark      = regexp.MustCompile(` [-–—] |[—(,;:]|\. `)
	conditional = regexp.MustCompile(`^approved?\W+(?:with|w/) (?:\w+ )?(conditions|concerns)\b`)
	eitherWord  = regexp.MustCompile(`\b(approved?|reject(ed)?)\W*(\||/| or )\W*(approve|reject)`)
)

// readWord takes the verdict word without its emphasis, emoji or remark. The policy says whether it is one.
func (s *section) readWord(v *events.Verdict) error {
	trim := func(text string) string {
		return strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	line := trim(strings.NewReplacer("*", "", "`", "").Replace(strings.ToLower(s.firstLine())))
	word := trim(remark.Split(line, 2)[0])
	if found := conditional.FindStringSubmatch(line); found != nil {
		word = "approve with " + found[1]
	}
	switch {
	case eitherWord.MatchString(line):
		return s.place.Errorf("the verdict %.60q names both choices; keep one", line)
	case word != "" && v.Verdict != "" && word != v.Verdict:
		return s.place.Errorf("a second verdict, %.60q, follows %.60q; keep one, and give each judge a file", word, v.Verdict)
	case word != "":
		v.Verdict = word
	}
	return nil
}

var outOfTen = regexp.MustCompile(`^[*_ ]*(\d{1,2}(?:\.\d+)?)[*_ ]*(?:/ ?10[*_ .]*)?$`)

// scoreIn reads "7" or "7/10". A score on another scale is some judge's own remark.
func scoreIn(text string) *float64 {
	if found := outOfTen.FindStringSubmatch(text); found != nil {
		if score, err := strconv.ParseFloat(found[1], 64); err == nil && score <= 10 {
			return &score
		}
	}
	return nil
}
