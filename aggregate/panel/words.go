package panel

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/aggregate/internal/hashes"
)

// A word is the hash of its letters in lower case, so that a text is read without copying any of it. Zero is no word.
// With strings in its place, BenchmarkReview takes about a fifth longer.
type word = uint64

func extend(w word, letter byte) word { return (w ^ word(letter)) * hashes.Spread }

func wordOf(lowerCase string) (w word) {
	for i := range len(lowerCase) {
		w = extend(w, lowerCase[i])
	}
	return w
}

// lexicon gives the meaning of English words and two-word phrases, in any case.
type lexicon[T comparable] struct{ entries hashes.Table[entry[T]] }

type entry[T comparable] struct {
	meaning T
	// phrases holds the meanings of the phrases that start with this word, by their second word.
	phrases map[word]T
}

// define gives a meaning to each term in a list. A phrase is written "rate-limit",
// and a term that ends in "*" stands for its inflections too.
func (l *lexicon[T]) define(meaning T, terms string) *lexicon[T] {
	for term := range strings.FieldsSeq(terms) {
		for _, form := range inflect(term) {
			first, second, phrase := strings.Cut(form, "-")
			e := l.entries.At(wordOf(first))
			switch {
			case !phrase:
				e.meaning = meaning
			case e.phrases == nil:
				e.phrases = map[word]T{wordOf(second): meaning}
			default:
				e.phrases[wordOf(second)] = meaning
			}
		}
	}
	return l
}

func inflect(term string) []string {
	base, inflected := strings.CutSuffix(term, "*")
	if !inflected {
		return []string{base}
	}
	if stem, ok := strings.CutSuffix(base, "y"); ok {
		return []string{base, base + "s", base + "ing", stem + "ies", stem + "ied"}
	}
	stem := strings.TrimSuffix(base, "e")
	return []string{base, base + "s", stem + "es", stem + "ed", stem + "ing"}
}

// read yields the meaning of each word or phrase of a text in turn, and the zero T for a word that has none.
func (l *lexicon[T]) read(text string) iter.Seq[T] {
	return func(yield func(T) bool) {
		for w, rest := nextWord(text); w != 0; {
			e := l.entries.Get(w)
			w, rest = nextWord(rest)
			if phrase, ok := e.phrases[w]; ok {
				e.meaning = phrase
				w, rest = nextWord(rest)
			}
			if !yield(e.meaning) {
				return
			}
		}
	}
}

// punctuation is the first of the three bytes of a curly quote, a dash or an arrow in UTF-8.
const punctuation = 0xE2

// letters has the lower case of each byte that words are made of, and zero for the others.
var letters = func() (letters [256]byte) {
	for c := range letters {
		switch {
		case c >= 'A' && c <= 'Z':
			letters[c] = byte(c + 'a' - 'A')
		case c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c >= utf8.RuneSelf && c != punctuation:
			letters[c] = byte(c)
		}
	}
	return letters
}()

// nextWord returns a text's first word and what follows it. An apostrophe separates words, so "isn't" is the phrase "isn-t".
func nextWord(text string) (w word, rest string) {
	i := 0
	for ; i < len(text) && letters[text[i]] == 0; i++ {
		if text[i] == punctuation {
			i += 2
		}
	}
	for ; i < len(text) && letters[text[i]] != 0; i++ {
		w = extend(w, letters[text[i]])
	}
	return w, text[min(i, len(text)):]
}
