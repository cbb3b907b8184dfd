package reply

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

var (
	// decisionLabel matches the labels, other than the verdict's own, under which judges state their conclusion.
	decisionLabel = regexp.MustCompile(`^(?:(?:my|our|final|overall|review|merge) )*(?:decision|recommendation|vote|answer|conclusion|assessment|status|result|outcome|overall)$`)
	// mention matches code and quoted phrases, which are not the judge's own words.
	mention     = regexp.MustCompile("`[^`]*`|\"[^\"]{12,}\"|“[^”]*”")
	emptyBox    = regexp.MustCompile(`^\W*(?:\[ \]|☐)[^\[☑☒]*$`)
	danglingEnd = regexp.MustCompile(`(?i)(?:\b(?:the|an|and|or|but|however|because|although|unless|except|if|which|whose|of|into)|\b(?:is|has|found|be|in|with) a|[,(]|^\W*\b(?:however|but)\W*|^\s*(?:[-*+]|\d+\.))$`)
)

// checkDoubts refuses a verdict that the prose withdraws or contradicts. The verdict starts at the given line.
func (t *Text) checkDoubts(v *events.Verdict, start int, inJSON bool) error {
	stance := events.StanceOf(v.Verdict)
	findingsOnly := v.Verdict == "" && v.Score == nil && len(v.Items) == 0
	if stance == events.StanceRejects || findingsOnly && worst(v.Findings).Rank() >= events.High.Rank() {
		return nil
	}
	clean := stance == events.StanceApproves || findingsOnly
	if clean && isPlaceholder(strings.TrimSpace(v.Reasoning)) {
		return errorAt(start, "the reasoning, %.60q, is a template's placeholder, so the template was echoed; write the review in its place", v.Reasoning)
	}
	if doubt := objectionIn(ownWords(v.Reasoning)); clean && inJSON && doubt != "" {
		return errContradiction(start, doubt)
	}
	check := lineCheck{start: start, inJSON: inJSON, passes: clean || stance.Approves(), clean: clean, approves: stance == events.StanceApproves}
	for _, l := range slices.Concat(t.lines, t.around) {
		if doubt := check.doubtIn(l); doubt != "" {
			return errContradiction(l.number, doubt)
		}
		if l.own != "" {
			found := labelOf(l.own)
			check.underDecision = found.value == "" && decisionLabel.MatchString(found.text)
		}
	}
	if check.passes {
		return cmp.Or(t.checkFences(), t.checkFinished(start))
	}
	return nil
}

// lineCheck looks for prose that contradicts a verdict. The more clearly the verdict approves, the stricter the check is.
type lineCheck struct {
	// start is the verdict's line.
	start  int
	inJSON bool
	// passes is set if the verdict could pass a gate. clean is set if it also has no reservations. approves is set
	// if it is an explicit approval, and not only a list of findings.
	passes, clean, approves bool
	// underDecision says that the line above is a label such as "Final decision".
	underDecision bool
}

// doubtIn returns the part of a line that speaks against the verdict, or "".
func (c lineCheck) doubtIn(l line) (doubt string) {
	belowJSON := c.inJSON && l.number >= c.start
	if l.own == "" {
		// A quoted rejection below a JSON answer still counts, because a judge may use a quotation to stress a correction.
		if c.clean && belowJSON && !l.code {
			return statedRejection.FindString(l.raw)
		}
		return ""
	}
	if found := labelOf(l.own); emptyBox.MatchString(l.own) || found.value != "" && earlierVerdict.MatchString(found.text) {
		return ""
	}
	text := ownWords(l.own)
	if l.number >= c.start {
		doubt = correction.FindString(text)
	}
	if c.passes {
		doubt = cmp.Or(doubt, rejectionIn(l, c.underDecision))
	}
	if c.clean {
		doubt = cmp.Or(doubt, objectionIn(text))
	}
	if c.approves && belowJSON && !l.inList && !courtesy.MatchString(text) {
		text = harmless.ReplaceAllString(aboutTheCode.ReplaceAllString(text, "code"), "fine")
		doubt = cmp.Or(doubt, afterthought.FindString(text), namesHarm(text))
	}
	return doubt
}

// objectionIn returns the part of a text in which the judge objects to the work, or says that it could not review it.
func objectionIn(text string) string {
	text = aboutTheCode.ReplaceAllString(text, "code")
	return cmp.Or(objection.FindString(text), inability.FindString(text))
}

// barePlaceholder matches what templates and schemas have in place of the reasoning, without brackets.
var barePlaceholder = regexp.MustCompile(`(?i)^\W*(?:string|todo|tbd|(?:your|explain|insert) (?:\w+ ){0,3}here|your (?:reasoning|reasons|explanation))\W*$`)

func isPlaceholder(reasoning string) bool {
	return placeholder.MatchString(reasoning) || barePlaceholder.MatchString(reasoning)
}

// ownWords replaces code and quoted phrases by a neutral word.
func ownWords(text string) string {
	return strings.ReplaceAll(mention.ReplaceAllString(text, "code"), "’", "'")
}

func errContradiction(line int, doubt string) error {
	return errorAt(line, "%.60q contradicts the verdict, or takes it back; give one verdict, and no words against it", trimSymbols(doubt))
}

// rejectionIn returns the part of a line that states a rejection outside the Verdict label, or "".
func rejectionIn(l line, underDecision bool) string {
	text := strings.TrimSpace(strings.TrimPrefix(l.own, bulletMarker.FindString(l.own)))
	text = aboutTheCode.ReplaceAllString(text, "code")
	if at := statedRejection.FindStringIndex(text); at != nil && !earlierVerdict.MatchString(text[:at[1]]) {
		if !l.inList || strings.Count(text[:at[0]], "`")%2 == 0 {
			return text[at[0]:at[1]]
		}
	}
	found := labelOf(text)
	switch {
	case underDecision && startsWithRejection(text):
		return text
	case strings.HasPrefix(found.text, "verdict ") && events.StanceOf(found.value) == events.StanceRejects:
		return text
	case decisionLabel.MatchString(found.text) && startsWithRejection(found.value) && (!l.inList || verdictStem.MatchString(strings.ToLower(found.value))):
		return text
	case yesOrNo.MatchString(text) && verdictStem.MatchString(strings.ToLower(text)) && answerOfField(text) == "reject":
		return text
	}
	return ""
}

// checkFences refuses an approval if a code fence has a rejection and is not marked as a quotation.
func (t *Text) checkFences() error {
	for _, fence := range t.Fences {
		if word, line := fencedVerdict(fence); !fence.Quoted && startsWithRejection(word) {
			return errSecondVerdict(line, word, "approve")
		}
	}
	return nil
}

func fencedVerdict(fence Block) (value string, line int) {
	for i, text := range strings.Split(fence.Text, "\n") {
		if strings.Contains(strings.ToLower(head(text)), "verdict") {
			if found := labelOf(text); verdictLabel.MatchString(found.text) {
				return found.value, fence.Line + i
			}
		}
	}
	return "", 0
}

// checkFinished refuses prose that stops in the middle, since the rest may have held a finding or a correction.
// start is the line of the verdict. Prose above it does not count, because the verdict shows that the judge went on.
func (t *Text) checkFinished(start int) error {
	const advice = "so it may have been cut off; ask again, with a higher token limit"
	if t.unclosedFence > 0 {
		return errorAt(t.unclosedFence, "the reply ends inside this code fence, %s", advice)
	}
	for _, l := range slices.Backward(t.lines) {
		if l.raw == "" || l.number < start || l.number == start && t.hasAnswerInJSON() {
			continue
		}
		name, _ := sectionFor(labelOf(l.own).text)
		endsInLabel := strings.HasSuffix(strings.TrimRight(l.own, "*_"), ":") && name != sectionSuggestions && name != sectionStrengths
		unpaired := strings.Count(mention.ReplaceAllString(l.own, ""), "**")%2 == 1 && strings.HasPrefix(strings.TrimLeft(l.own, "-+ 0123456789."), "**")
		if endsInLabel || unpaired || danglingEnd.MatchString(l.own) {
			return errorAt(l.number, "the reply ends in the middle of a sentence, %s", advice)
		}
		break
	}
	return nil
}

// missingVerdict explains why a text gives no verdict. It returns ErrNoVerdict unless the text seems to be meant as a reply.
func (t *Text) missingVerdict() error {
	for _, l := range t.lines {
		found := labelOf(strings.TrimLeft(l.raw, " \t>`\"~"))
		switch {
		case verdictLabel.MatchString(found.text) && startsWithVerdict(found.value), l.own != l.raw && answerKey.MatchString(l.raw) && strings.Contains(l.raw, `"verdict"`):
			return errQuoted(l.number)
		case statedRejection.MatchString(l.own) && rejectionIn(l, false) != "":
			return errorAt(l.number, "%.60q reads as a rejection, but is not a verdict line; write **Verdict:** REJECT", strings.TrimSpace(l.own))
		}
	}
	if t.draftLine > 0 {
		return errorAt(t.draftLine, "there is no verdict outside this draft or comment; give the answer after it")
	}
	return ErrNoVerdict
}

func worst(findings []events.Finding) events.Level {
	var level events.Level
	for _, f := range findings {
		if f.Severity.Rank() > level.Rank() {
			level = f.Severity
		}
	}
	return level
}
