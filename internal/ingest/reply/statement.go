package reply

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// statement is one verdict that a judge gives in Markdown.
type statement struct {
	word string
	line int
}

var (
	checkbox = regexp.MustCompile(`\[[ xX✓✔]?\]|\([ xX•]\)|[☐☒⬜]`)
	// yesOrNo matches a verdict that is written as a form's field, such as "Approved: No".
	yesOrNo = regexp.MustCompile(`(?i)^\W*([a-z][a-z _]{1,20}?)[*_]*\s*[:=?][\s*_]*(?:[✅❌] ?)?(yes|no|none|true|false)\W*$`)
	goesOn  = regexp.MustCompile(`^[\s*_(]*(?:\p{Ll}|(?i:if|once|unless|provided|assuming|only|but|pending|subject to|not yet|no\W*$)\b)`)
)

// statement returns the verdict that the Markdown gives, which has no word if there is none.
// A Verdict label may be empty only if JSON follows it.
func (t *Text) statement(hasJSON bool) (statement, error) {
	var first statement
	for _, s := range t.sections {
		if s.name != sectionVerdict {
			continue
		}
		next, err := s.statement()
		switch {
		case err != nil:
			return statement{}, err
		case s.quoted && events.StanceOf(next.word).Approves():
		case next.word == "" && !hasJSON && first.word != "":
			return statement{}, errorAt(next.line, "a second Verdict label has no verdict after it, so the reply may have been cut off; give one verdict")
		case first.word == "":
			first = next
		case next.word != "" && !agree(first.word, next.word):
			return statement{}, errSecondVerdict(next.line, next.word, first.word)
		}
	}
	if first.word == "" && first.line > 0 && !hasJSON {
		return first, errorAt(first.line, "%v", errEmptyLabel)
	}
	return first, nil
}

func agree(a, b string) bool {
	return a == b || events.StanceOf(a) != events.StanceUnknown && events.StanceOf(a) == events.StanceOf(b)
}

func errSecondVerdict(line int, second, first string) error {
	return errorAt(line, "a second verdict, %.60q, contradicts %.60q; keep one, and give each judge a file", second, first)
}

// statement reads the lines under one Verdict label.
func (s *section) statement() (statement, error) {
	lines := lists.Filter(s.lines, func(l line) bool { return strings.Trim(l.own, "*_=- ") != "" })
	if len(lines) == 0 {
		return statement{line: s.lines[0].number}, nil
	}
	number := lines[0].number
	text := strings.TrimSpace(lines[0].own)
	others := lines[1:]
	if checkbox.MatchString(ticksAsBoxes.Replace(text)) && hasEmptyBox(lines) {
		ticked, err := tickedOption(lines)
		if err != nil {
			return statement{}, err
		}
		text = ticked
		others = nil
	}
	// A sentence may be wrapped, or go on in the next paragraph.
	for len(others) > 0 && len(text) < 1000 && !strings.HasSuffix(text, ".") && goesOn.MatchString(others[0].own) && labelOf(others[0].own).value == "" {
		text += ", " + others[0].own
		others = others[1:]
	}
	word, err := readWord(answerOfField(text))
	if err != nil {
		return statement{}, errorAt(number, "%v", err)
	}
	for _, other := range others {
		answer := answerOfField(other.own)
		if answer == events.VerdictAbstain && yesOrNo.MatchString(other.own) {
			continue // a field such as "Changes requested: None" takes no side
		}
		option := leadingWord(answer)
		stance := events.StanceOf(option)
		isOption := stance != events.StanceUnknown && (verdictStem.MatchString(option) || len(strings.Fields(other.own)) <= 2)
		if isOption && stance.Approves() != events.StanceOf(word).Approves() {
			return statement{}, errSecondVerdict(other.number, option, word)
		}
	}
	return statement{word, number}, nil
}

// answerOfField turns "Approved: No" into "reject". It returns any other text without its list marker or tick.
func answerOfField(text string) string {
	text = strings.TrimSpace(strings.TrimPrefix(text, bulletMarker.FindString(text)))
	text = strings.TrimPrefix(strings.TrimPrefix(text, "[x]"), "[X]")
	found := yesOrNo.FindStringSubmatch(text)
	if found == nil {
		return text
	}
	affirms := events.StanceOf(found[2]).Approves()
	switch stance := events.StanceOf(found[1]); {
	case stance.Approves() && !affirms, stance == events.StanceRejects && affirms:
		return "reject"
	case stance.Approves():
		return found[1]
	case stance == events.StanceRejects:
		// "Rejected: No" is not yet an approval.
		return "abstain"
	}
	return text
}

var ticksAsBoxes = strings.NewReplacer("☑", "[x]", "✅", "[x]", "❌", "[x]")

// hasEmptyBox reports whether the lines are a form with options, and not just a verdict with a tick in front of it.
func hasEmptyBox(lines []line) bool {
	boxes := 0
	for _, l := range lines {
		for _, box := range checkbox.FindAllString(l.own, -1) {
			boxes++
			if !isTicked(box) && (l.number == lines[0].number || verdictStem.MatchString(strings.ToLower(l.own))) {
				return true
			}
		}
	}
	return boxes > 1 && checkbox.MatchString(lines[0].own)
}

func isTicked(box string) bool { return strings.ContainsAny(box, "xX✓✔•☒") }

// tickedOption returns the text of a form's one ticked option.
func tickedOption(lines []line) (string, error) {
	var ticked []string
	for _, l := range lines {
		text := strings.ReplaceAll(l.own, "☑", "[x]")
		if !checkbox.MatchString(text) {
			text = ticksAsBoxes.Replace(text)
		}
		options := checkbox.Split(text, -1)[1:]
		for i, box := range checkbox.FindAllString(text, -1) {
			if isTicked(box) && i < len(options) {
				ticked = append(ticked, options[i])
			}
		}
	}
	// Refuse boxes that come after their options, as in "APPROVE [ ] REJECT [x]". Each would be read as belonging to the next option.
	before := checkbox.Split(ticksAsBoxes.Replace(lines[0].own), 2)[0]
	if len(ticked) != 1 || startsWithVerdict(before) {
		return "", errorAt(lines[0].number, "the verdict is a list of checkboxes that does not show one choice; tick one box in front of its word, or write the word alone")
	}
	return ticked[0], nil
}
