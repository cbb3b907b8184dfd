package vote

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// meaning is what a label says about the gate.
type meaning int

const (
	// class is a label that names a kind of thing, such as "cat", and takes no side.
	class meaning = iota
	approval
	refusal
	// unclear is an answer that may be a refusal: a sentence, a question, or a word for having no answer.
	unclear
)

// longestClass is the most words in the name of a class. A longer label is a sentence.
const longestClass = 5

var (
	clauseEnd = regexp.MustCompile(`[,.:;!(—–]| - `)
	wordRun   = regexp.MustCompile(`[\pL\pN'’]+`)
	negation  = regexp.MustCompile(`^(?:not|never|cannot|\pL+n['’]t)$`)
	numeral   = regexp.MustCompile(`^[+-]?\d{1,9}(?:\.0+)?$`)
)

// meaningOf reads a label in lower case. A label is an approval only if every clause of it approves. It is a refusal if
// its first clause is, as in "no, the answer is wrong".
func meaningOf(label string) meaning {
	switch stance := stanceOf(label); {
	case stance.Approves():
		return approval
	case stance == events.StanceRejects:
		return refusal
	case stance != events.StanceUnknown:
		return unclear
	case stanceOf(clauseEnd.Split(label, 2)[0]) == events.StanceRejects:
		return refusal
	case soundsLikeVerdict(label):
		return unclear
	}
	return class
}

// soundsLikeVerdict reports whether an unknown label reads like a sentence or a verdict, and not like the name of a class.
func soundsLikeVerdict(label string) bool {
	words := wordRun.FindAllString(label, longestClass+1)
	if len(words) > longestClass || strings.ContainsAny(label, "?|{") {
		return true
	}
	for i, word := range words {
		// A negation in a label of two words, as in "not spam", is just the name of a class.
		if len(words) > 2 && negation.MatchString(word) {
			return true
		}
		for end := i + 1; end <= len(words); end++ {
			if events.StanceOf(strings.Join(words[i:end], " ")) != events.StanceUnknown {
				return true
			}
		}
	}
	return false
}

// spelling returns the form in which labels are compared. It drops separators and punctuation from a verdict word, and
// the ".0" that a spreadsheet adds to a whole number. A class keeps its punctuation, because "c" and "c++" differ.
func spelling(label string) string {
	if numeral.MatchString(label) {
		whole, _, _ := strings.Cut(label, ".")
		if n, err := strconv.Atoi(whole); err == nil && (n == 0 || n == 1) {
			return strconv.Itoa(n)
		}
		return whole
	}
	if words := wordRun.FindAllString(label, -1); words != nil && stanceOf(label) != events.StanceUnknown {
		return strings.Join(words, "")
	}
	if trimmed := strings.TrimSuffix(label, "."); trimmed != "" {
		return trimmed
	}
	return label
}

// shorthand is a set of labels that stand for yes and no, unless another label of the same form shows them to be classes.
type shorthand struct {
	form     *regexp.Regexp
	meanings map[string]meaning
}

var oneCharacter = regexp.MustCompile(`^.$`)

var shorthands = []shorthand{
	{numeral, map[string]meaning{"1": approval, "0": refusal, "-1": refusal}},
	{oneCharacter, map[string]meaning{"y": approval, "n": refusal}},
	{oneCharacter, map[string]meaning{"t": approval, "p": approval, "f": refusal}},
	{oneCharacter, map[string]meaning{"+": approval, "-": refusal}},
}

// meaningsOf reads the labels of one vote together, so that 0 is a refusal among 0s and 1s, and a class among 0, 1 and 2.
func meaningsOf(labels []string) []meaning {
	meanings := lists.Map(labels, meaningOf)
	for _, s := range shorthands {
		if read, ok := s.read(labels, meanings); ok {
			return read
		}
	}
	return meanings
}

// read applies the shorthand to the labels, if it fits them. If both its yes and its no occur, it fits even with a stray label such as "maybe".
func (s shorthand) read(labels []string, meanings []meaning) (read []meaning, ok bool) {
	read = slices.Clone(meanings)
	found := map[meaning]bool{}
	for i, label := range labels {
		if read[i] != class {
			continue
		}
		read[i] = s.meanings[spelling(label)]
		if read[i] == class && s.form.MatchString(label) {
			return nil, false
		}
		found[read[i]] = true
	}
	return read, !found[class] || found[approval] && found[refusal]
}
