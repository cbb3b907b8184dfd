package merge

import (
	"iter"
	"maps"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// alarms are words that make a finding worse, or move it to where it matters more.
var alarms = wordsOf(`production prod live real valid public remote anonymous unauthenticated attacker exploit
injection leak expose bypass corrupt loss crash arbitrary admin root customer`)

// linkingWords join a problem to its place, and one is as good as another.
var linkingWords = hashesOf(`contain found find detect appear seem look exist remain embed store commit inside locate
sit hold left leave currently directly simply apparently`, stem)

// compound matches words that are written with a hyphen, with a space or as one.
var compound = regexp.MustCompile(`\b((?i:hard|plain|clear|time|dead|file|user|end|data|re|un|non|pre))[- ]((?i:cod|text|out|lock|name|point|base|us|check|initial))`)

// A wordSet holds the meanings of a text's words, without those that could be in a finding on any subject. A word
// maps to true if it is topical, and to false if it is a common one such as "user" or "file".
type wordSet map[uint64]bool

func wordsOf(text string) wordSet {
	words := wordSet{}
	text = compound.ReplaceAllStringFunc(norm.NFKC.String(text), func(match string) string {
		return strings.ToLower(compound.ReplaceAllString(match, "$1$2"))
	})
	for part := range partsOf(text) {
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
	case m.weight != 0 && m.credit != plainCredit && !linkingWords[m.hash]:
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
