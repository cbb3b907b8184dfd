// Package prose words the policies' reasons and next steps, and reads senders' free text.
package prose

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gavel/gavel/events/wording"
)

// List joins names as "a, b and c". Past ten, the rest are counted.
func List(names []string) string { return join(names, " and ") }

// Choices joins words as "a, b or c".
func Choices(words []string) string { return join(words, " or ") }

func join(names []string, last string) string {
	const most = 10
	switch n := len(names); {
	case n <= 1:
		return strings.Join(names, "")
	case n > most:
		return strings.Join(names[:most-1], ", ") + last + strconv.Itoa(n-most+1) + " more"
	default:
		return strings.Join(names[:n-1], ", ") + last + names[n-1]
	}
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
