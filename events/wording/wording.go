// Package wording counts and shortens things in text for people.
//
// Stored decisions contain its results, so they must not change from release to release.
package wording

import (
	"strconv"
	"strings"
)

// Ellipsis marks the place where a text was cut.
const Ellipsis = "…"

// Count returns "1 item" or "2 items".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Plural(n, noun) }

// Plural returns the noun as it is written after the number n. The noun must take a plain "s".
func Plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Clip returns the text or, if it has more characters than the limit, that many and an ellipsis.
func Clip(text string, limit int) string {
	characters := 0
	for i := range text {
		if characters >= limit {
			return text[:i] + Ellipsis
		}
		characters++
	}
	return text
}

// ClipBytes is Clip with a limit in bytes. It never leaves part of a character.
func ClipBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return Head(text, limit) + Ellipsis
}

// ClipWithin is ClipBytes with a limit that includes the ellipsis.
func ClipWithin(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return ClipBytes(text, limit-len(Ellipsis))
}

// Head returns at most the first limit bytes of the text, with no ellipsis. It drops bytes that are not a whole character.
func Head(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), max(limit, 0))], "")
}
