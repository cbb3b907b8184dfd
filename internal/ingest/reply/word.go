package reply

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
)

var (
	emphasis = strings.NewReplacer("*", "", "`", "", "__", "", "’", "'", "\ufe0f", "", "\u200b", "", ":white_check_mark:", "✅", ":heavy_check_mark:", "✅", ":x:", "❌")
	// remarkStart matches what stands between a verdict word and a remark on it.
	remarkStart  = regexp.MustCompile(` [-–—|/] |--|->|=>|[–—(\[\],;:?|/→\p{So}]|[.!](?: |$)`)
	choices      = regexp.MustCompile(`\b(?:approved?|reject(?:ed)?|pass|fail|yes|no|block|concerns|abstain|request[ _]changes)[ "'\]>]*(?:\||/|,? or |,)[ "'\[<]*(?:approved?|reject(?:ed)?|pass|fail|yes|no|block|concerns|abstain|comment|request[ _]changes)(?:[ "'\]>]*(?:$|[|/,.]| or )| with conditions)`)
	placeholder  = regexp.MustCompile(`^(?:<[^<>]*\pL[^<>]*>|\[[^\[\]]*\pL[^\[\]]*\]|\{\{?[^{}]*\}\}?|\$\{?\w+\}?|…|\.\.\.)$`)
	verdictStem  = regexp.MustCompile(`approv|reject|lgtm|\bblock|changes.requested|request.changes|\bmerge`)
	leadingWords = regexp.MustCompile(`^(?:(?:i|we) (?:vote to |vote |recommend (?:to )?)?|recommend(?:ed)? |strong(?:ly)? )`)
	reservation  = regexp.MustCompile(`^approved?\W+(?:with|w/) (?:\w+ )?(conditions|concerns|reservations|caveats)\b`)
	// plainContinuation matches the words that may follow an approval with no punctuation between.
	plainContinuation = regexp.MustCompile(`^(?:as.is|as written|this (?:change|pr|patch|proposal)|the (?:change|pr|patch|proposal)|(?:for|to|and|and (?:ready|safe) to) merge|looks? good|lgtm|with (?:(?:a few|a|one|two|some|minor|small|optional|non.blocking) )*(?:nit(?:pick)?s?|comments?|suggestions?|notes?|remarks?|recommendations?))\b`)
)

var errEmptyLabel = errors.New("the Verdict label has no verdict after it; write one such as **Verdict:** APPROVE")

// readWord reads a whole verdict line, and returns its verdict word in lower case. An unknown
// word is returned as it is, because the vote policy counts any label.
func readWord(text string) (string, error) {
	whole := strings.Join(strings.Fields(strings.ToLower(emphasis.Replace(text))), " ")
	bare := trimSymbols(whole)
	switch {
	case choices.MatchString(bare):
		return "", fmt.Errorf("the verdict %.60q names both choices, as a template does; keep one", bare)
	case placeholder.MatchString(whole) && (whole[0] != '[' || events.StanceOf(bare) == events.StanceUnknown):
		return "", fmt.Errorf("the verdict %.60q is a template's placeholder; write the verdict in its place", whole)
	case strings.Contains(whole, "\u0336"):
		return "", errors.New("the verdict is struck out; write the verdict that stands")
	case bare == "":
		return wordOfEmoji(whole)
	}
	word, remark := cutWord(bare)
	if found := reservation.FindStringSubmatch(bare); found != nil {
		word = "approve with " + found[1]
		remark = bare[len(found[0]):]
	}
	start := strings.Index(whole, bare)
	remark = whole[:start] + " " + remark + whole[start+len(bare):]
	stance := events.StanceOf(word)
	if stance == events.StanceUnknown && verdictStem.MatchString(bare) {
		return "", fmt.Errorf("the verdict %.80q does not start with a plain verdict word; write APPROVE or REJECT, and put the rest in the reasoning", whole)
	}
	if doubt := doubtIn(word, remark); doubt != "" {
		return "", fmt.Errorf("the verdict %.80q is not a plain approval, because of %q; write APPROVE, APPROVE WITH CONDITIONS or REJECT, and put the rest in the reasoning", whole, doubt)
	}
	return word, nil
}

func trimSymbols(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) })
}

func wordOfEmoji(text string) (string, error) {
	switch events.StanceOf(text) {
	case events.StanceApproves:
		return "approve", nil
	case events.StanceRejects:
		return "reject", nil
	default:
		return "", errEmptyLabel
	}
}

// cutWord cuts a verdict line into its word or phrase, and the remark after it.
func cutWord(text string) (word, remark string) {
	if events.StanceOf(text) != events.StanceUnknown && !strings.ContainsFunc(text, unicode.IsSymbol) {
		return text, ""
	}
	text = leadingWords.ReplaceAllString(text, "")
	end := len(text)
	if at := remarkStart.FindStringIndex(text); at != nil {
		end = at[0]
	}
	word = trimSymbols(text[:end])
	if events.StanceOf(word) != events.StanceUnknown {
		return word, text[end:]
	}
	const longestPhrase = 4
	words := strings.SplitN(word, " ", longestPhrase+1)
	for n := len(words) - 1; n > 0; n-- {
		phrase := strings.Join(words[:n], " ")
		rest := strings.TrimPrefix(text, phrase)
		stance := events.StanceOf(phrase)
		rejects := stance == events.StanceRejects && verdictStem.MatchString(phrase) && !strings.HasPrefix(phrase, "blocking")
		if rejects || stance.Approves() && (plainContinuation.MatchString(strings.TrimSpace(rest)) || doubtIn(phrase, rest) != "") {
			return phrase, rest
		}
	}
	return word, text[end:]
}

// doubtIn returns the part of a remark that casts doubt on an approval, or "".
func doubtIn(word, remark string) string {
	stance := events.StanceOf(word)
	if !stance.Approves() {
		return ""
	}
	remark = harmless.ReplaceAllString(remark, " fine ")
	// A verdict with concerns goes on to name them, so only an outright rejection contradicts it.
	if stance == events.StanceConcerns {
		return outrightRejection.FindString(remark)
	}
	if doubt := cmp.Or(refusal.FindString(remark), condition.FindString(remark), namesHarm(remark)); doubt != "" {
		return strings.TrimSpace(doubt)
	}
	if other := events.StanceOf(trimSymbols(remark)); other != events.StanceUnknown && !other.Approves() {
		return trimSymbols(remark)
	}
	needsPraise := answersAnything.MatchString(word) || fieldValue.MatchString(remark)
	praises := praise.MatchString(remark) || events.StanceOf(trimSymbols(remark)).Approves()
	if needsPraise && !praises && strings.ContainsFunc(remark, unicode.IsLetter) {
		return trimSymbols(remark)
	}
	return ""
}

var (
	// answersAnything matches the approvals that may also agree with a complaint, as in "Yes, it breaks the build".
	answersAnything = regexp.MustCompile(`^(?:yes|true|ok|okay|agree|correct|valid)$`)
	// fieldValue matches a one-word value after an approval, as in "Approved: nein". The approval is then only the name of a form's field.
	fieldValue        = regexp.MustCompile(`^\s*[:=]\s*\S+\s*$`)
	outrightRejection = regexp.MustCompile(`^\W*(?:no|false)\W*$|\breject(?:ed)?\b|\bdo not merge\b|\b(?:must|should) (?:be blocked|not be merged)\b|\?|[❌🚫⛔🛑👎]`)
)

// leadingWord returns the word or phrase that a text starts with, in lower case.
func leadingWord(text string) string {
	word, _ := cutWord(trimSymbols(strings.ToLower(emphasis.Replace(head(text)))))
	return word
}

func startsWithRejection(text string) bool {
	return events.StanceOf(leadingWord(text)) == events.StanceRejects
}
func startsWithVerdict(text string) bool {
	return events.StanceOf(leadingWord(text)) != events.StanceUnknown
}

// HasRejectionLine reports whether a text has a line such as "**Verdict:** REJECT".
func HasRejectionLine(text string) bool {
	for line := range strings.Lines(text) {
		if found := labelOf(strings.TrimSpace(head(line))); verdictLabel.MatchString(found.text) && startsWithRejection(found.value) {
			return true
		}
	}
	return false
}
