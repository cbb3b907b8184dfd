package merge

import "github.com/gavel/gavel/aggregate/internal/hashes"

// stemLength is how many letters of a stem count. Cutting there conflates long derived forms that the suffix rules
// miss, and lets a stem be its own hash.
const stemLength = 8

// maxWord is the longest word that is stemmed. Longer runs of letters are not English.
const maxWord = 24

// suffixes lists, by last letter and longest first, the endings to drop and how many letters must remain.
var suffixes = [256][]struct {
	text string
	keep int
}{
	'd': {{"ied", 3}, {"ated", 4}, {"ed", 3}},
	'e': {{"ance", 5}, {"ence", 5}, {"able", 4}, {"ate", 4}, {"ure", 4}, {"ive", 4}, {"e", 3}},
	'g': {{"ating", 4}, {"ying", 3}, {"ing", 3}},
	'l': {{"al", 5}},
	'n': {{"ation", 4}, {"ion", 4}},
	'r': {{"ator", 4}, {"er", 5}},
	't': {{"ment", 4}, {"ant", 5}, {"ent", 5}},
	'y': {{"ability", 4}, {"ively", 4}, {"ency", 5}, {"ity", 4}, {"ely", 3}, {"ly", 4}, {"y", 3}},
}

// stem hashes an ASCII word so that its case and its usual inflections make no difference.
func stem(word string) uint64 {
	var buf [maxWord]byte
	w := buf[:copy(buf[:], word)]
	for i := range w {
		w[i] |= 'a' - 'A'
	}
	w = trimSuffix(trimSuffix(singular(w)))     // requir(e)(ment), docu(ment)(ed)
	if n := len(w); n > 3 && w[n-1] == w[n-2] { // logg(ing), skipp(ed)
		w = w[:n-1]
	}
	return pack(w)
}

// pack hashes the first letters of an ASCII word, whatever their case.
func pack[T string | []byte](word T) uint64 {
	var hash uint64
	for i := range min(len(word), stemLength) {
		hash = hash<<8 | uint64(word[i]|('a'-'A'))
	}
	return hash
}

// mix extends a hash with a value. The order matters.
func mix(hash, value uint64) uint64 {
	hash = (hash + 1) * hashes.Spread
	return (hash ^ hash>>29) + value
}

func singular(w []byte) []byte {
	n := len(w)
	switch {
	case n < 4 || w[n-1] != 's' || w[n-2] == 's' || w[n-2] == 'u':
		return w
	case n > 4 && w[n-2] == 'e' && w[n-3] == 'i':
		w[n-3] = 'y'
		return w[:n-2]
	}
	return w[:n-1]
}

func trimSuffix(w []byte) []byte {
	for _, s := range suffixes[w[len(w)-1]] {
		if n := len(w) - len(s.text); n >= s.keep && string(w[n:]) == s.text {
			return w[:n]
		}
	}
	return w
}
