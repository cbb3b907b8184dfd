package merge

import (
	"slices"
	"strings"
)

// A testStance is what a title says about tests. A defect and a missing test for it share most of their words, but need
// different fixes, so they are two points.
type testStance uint8

const (
	silentOnTests testStance = iota
	namesTests
	wantsTests
)

func stanceOf(title string) testStance {
	const (
		opening = 200 // bytes that are read
		reach   = 2   // words that a denial applies to, as in "no unit tests"
	)
	title = head(title, opening)
	if !strings.Contains(title, "est") && !strings.Contains(title, "overage") {
		return silentOnTests
	}
	found := silentOnTests
	denied := 0
	for word := range strings.FieldsFuncSeq(title, func(r rune) bool { return r|' ' < 'a' || r|' ' > 'z' }) {
		denied--
		switch {
		case oneOf(word, "untested"):
			return wantsTests
		case oneOf(word, "test", "tests", "tested", "testing", "coverage"):
			found = namesTests
			if denied >= 0 {
				return wantsTests
			}
		case oneOf(word, "no", "not", "never", "missing", "lack", "lacks", "without", "insufficient"):
			denied = reach
		}
	}
	return found
}

func oneOf(word string, words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return len(w) == len(word) && strings.EqualFold(w, word) })
}

// separates reports whether one title asks for a test and the other is not about tests at all.
func (t testStance) separates(u testStance) bool {
	return min(t, u) == silentOnTests && max(t, u) == wantsTests
}
