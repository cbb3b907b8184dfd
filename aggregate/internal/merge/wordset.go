package merge

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// alarms are words that make a finding worse, or move it to where it matters more.
var alarms = wordsOf(`production prod live real valid public remote anonymous unauthenticated attacker exploit
injection leak expose bypass corrupt loss crash arbitrary admin root customer`)

// linkingWords connect a problem to its place, as in "found in". They are interchangeable, so they are ignored.
var linkingWords = hashesOf(`contain found find detect appear seem look exist remain embed store commit inside locate
sit hold left leave currently directly simply apparently`, stem)

// compound matches words that are written with a hyphen, with a space or as one.
var (
	compoundHeads = strings.Fields("hard plain clear time dead file user end data re un non pre")
	compoundTails = strings.Fields("cod text out lock name point base us check initial")
	compound      = regexp.MustCompile(`\b((?i:` + strings.Join(compoundHeads, "|") + `))[- ]((?i:` + strings.Join(compoundTails, "|") + `))`)
)

// joinCompounds writes each compound as one word. The text must be in NFKC, where only ASCII letters fold to ASCII
// ones. The pattern is slow, so it runs only if one of compoundTails follows one of compoundHeads.
func joinCompounds(text string) string {
	for i := 1; i < len(text); i++ {
		if startsWord := text[i-1] == ' ' || text[i-1] == '-'; startsWord && mayCompound(text[:i-1], text[i:]) {
			return compound.ReplaceAllStringFunc(text, func(match string) string {
				return strings.ToLower(compound.ReplaceAllString(match, "$1$2"))
			})
		}
	}
	return text
}

func mayCompound(before, after string) bool {
	return slices.ContainsFunc(compoundTails, func(tail string) bool { return hasPrefixFold(after, tail) }) &&
		slices.ContainsFunc(compoundHeads, func(head string) bool { return strings.EqualFold(before[max(len(before)-len(head), 0):], head) })
}

func hasPrefixFold(text, lowerCase string) bool {
	return text[0]|('a'-'A') == lowerCase[0] && strings.EqualFold(head(text, len(lowerCase)), lowerCase)
}

// A wordSet holds the meanings of a text's words, without those that could be in a finding on any subject. A word
// maps to true if it is topical, and to false if it is a common one such as "user" or "file".
type wordSet map[uint64]bool

func wordsOf(text string) wordSet {
	words := wordSet{}
	for part := range partsOf(joinCompounds(norm.NFKC.String(text))) {
		if classes[part[0]] == wide {
			words.addCharacters(part)
		} else {
			words.add(part)
		}
	}
	return words
}

// partsOf yields a text's words, its numbers, the parts of its identifiers, and its runs of characters beyond ASCII.
func partsOf(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			part := rest[:partLength(rest)]
			rest = rest[len(part):]
			if class := classes[part[0]]; (class == wide || class >= digit) && !yield(part) {
				return
			}
		}
	}
}

func (w wordSet) add(word string) {
	m := meaningOf(word)
	switch {
	case len(word) == 1 && !oneOf(word, "a", "i", "s", "t"): // a name, as in "variable x"
		w[m.hash] = true
	case m.weight != 0 && m.credit != plainCredit && !linkingWords.Get(m.hash):
		w[m.term] = m.credit != commonCredit
	}
}

// addCharacters adds the letters of a text beyond ASCII in pairs, as there is no lexicon that could stem it.
func (w wordSet) addCharacters(text string) {
	var previous rune
	for _, c := range strings.ToLower(text) {
		if isWordCharacter(c) {
			w[mix(uint64(previous), uint64(c))] = true
			previous = c
		}
	}
}

func (w wordSet) without(other wordSet) wordSet {
	rest := maps.Clone(w)
	for word := range other {
		delete(rest, word)
	}
	return rest
}

func (w wordSet) topical() int { return w.topicalIn(w) }

// topicalIn counts the topical words that w shares with other.
func (w wordSet) topicalIn(other wordSet) int {
	count := 0
	for word, topical := range w {
		if topical && other[word] {
			count++
		}
	}
	return count
}
