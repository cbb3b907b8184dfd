// Package prose helps policies to write their reasons and next steps, and reads senders' free text.
package prose

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/events/wording"
)

// FullList joins names as "a, b and c".
func FullList(names []string) string { return join(names, " and ") }

// List is like FullList, but past ten names it only counts the rest.
func List(names []string) string { return FullList(abridge(names)) }

// Choices joins words as "a, b or c".
func Choices(words []string) string { return join(abridge(words), " or ") }

func abridge(names []string) []string {
	const most = 10
	if len(names) <= most {
		return names
	}
	return append(slices.Clone(names[:most-1]), strconv.Itoa(len(names)-most+1)+" more")
}

func join(names []string, last string) string {
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + last + names[len(names)-1]
}

// Sentence ends a statement with its cause, if there is one, and a full stop.
func Sentence(statement, cause string) string {
	cause = strings.TrimSpace(cause)
	if cause == "" {
		return statement + "."
	}
	return statement + ": " + strings.TrimSuffix(cause, ".") + "."
}

// Clip is wording.ClipBytes, but trims the text, and cuts between words if it can.
func Clip(text string, limit int) string {
	text = strings.TrimSpace(text)
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	if space := strings.LastIndexByte(text[:limit], ' '); space > limit/2 {
		limit = space
	}
	return wording.ClipBytes(text, limit)
}
