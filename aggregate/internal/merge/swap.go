package merge

import "strings"

// swapsSubject reports whether two titles are the same sentence except for one name or number, as in "SQL injection in
// login" and "SQL injection in search". They look alike but are two problems.
func swapsSubject(a, b string) bool {
	before, x, y := loneDifference(a, b)
	switch {
	case x == "" || y == "":
		return false
	case classes[x[0]] == digit && classes[y[0]] == digit:
		return x != y && !strings.HasSuffix(before, ":") && !strings.HasSuffix(before, "ine ") // Line numbers may differ.
	case partLength(x) < len(x) || partLength(y) < len(y):
		return !strings.EqualFold(strings.ReplaceAll(x, "_", ""), strings.ReplaceAll(y, "_", ""))
	}
	return stem(x) != stem(y) && isName(x) && isName(y)
}

// loneDifference finds the one token in which a and b differ, and the text before it. The tokens are empty if a and b
// differ in more.
func loneDifference(a, b string) (before, x, y string) {
	start := 0
	for i := 0; i < min(len(a), len(b)) && a[i]|('a'-'A') == b[i]|('a'-'A'); i++ {
		if classes[a[i]] < joiner {
			start = i + 1
		}
	}
	endA, endB := start+tokenLength(a[start:]), start+tokenLength(b[start:])
	if !strings.EqualFold(strings.TrimSuffix(a[endA:], "."), strings.TrimSuffix(b[endB:], ".")) {
		return "", "", ""
	}
	return a[:start], a[start:endA], b[start:endB]
}

// isName reports whether a word may be the name of something, which is so if it is one character, or in none of the lists in lexicon.go.
func isName(word string) bool {
	return len(word) == 1 || !stops.Get(pack(word)) && senses.Get(stem(word)) == sense{}
}

// swapsPhrase reports whether two titles are the same sentence about two different places, as in "Key in the test fixture"
// and "Key in the production config". The differing phrases must be short, follow a preposition and share no topical word.
func swapsPhrase(a, b string) bool {
	afterPreposition := false
	for a != "" && b != "" {
		x, restA, _ := strings.Cut(a, " ")
		y, restB, _ := strings.Cut(b, " ")
		if !strings.EqualFold(x, y) {
			break
		}
		if !oneOf(x, "the", "a", "an") {
			afterPreposition = oneOf(x, "in", "on", "of", "for", "at", "inside", "within")
		}
		a, b = restA, restB
	}
	if !afterPreposition {
		return false
	}
	a, b = trimCommonEnd(strings.TrimSuffix(a, "."), strings.TrimSuffix(b, "."))
	const longestPhrase = 3
	if max(strings.Count(a, " "), strings.Count(b, " ")) >= longestPhrase {
		return false
	}
	first, second := wordsOf(a), wordsOf(b)
	return first.topical() > 0 && second.topical() > 0 && first.topicalIn(second) == 0
}

// trimCommonEnd removes the words that both texts end with.
func trimCommonEnd(a, b string) (restA, restB string) {
	for {
		i, j := strings.LastIndexByte(a, ' '), strings.LastIndexByte(b, ' ')
		if i < 0 || j < 0 || !strings.EqualFold(a[i:], b[j:]) {
			return a, b
		}
		a, b = a[:i], b[:j]
	}
}
