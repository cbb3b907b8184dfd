package slack

import (
	"regexp"
	"strings"
	"unicode/utf16"

	doc "github.com/gavel/gavel/internal/report/document"

	"github.com/gavel/gavel/events/wording"
)

var (
	// Slack has escapes for only these three. They make <!channel>, <@U1> and <url|label> plain text.
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Slack may turn a bare @channel into a mention. An invisible word joiner after the @ prevents that.
	broadcast = regexp.MustCompile(`(?i)@(channel|here|everyone|group)\b`)
)

// safe returns any text as one escaped line of at most limit characters.
func safe(text string, limit int) string {
	// Cleaning a huge text is slow, so only its start is used. The margin allows for white space that collapses.
	text = wording.Head(text, 16*limit)
	text = escaper.Replace(broadcast.ReplaceAllString(doc.Plain(text), "@\u2060$1"))
	if length(text) <= limit {
		return text
	}
	used := 0
	for i, r := range text {
		used += utf16.RuneLen(r)
		if used >= limit {
			text = text[:i]
			break
		}
	}
	if entity := strings.LastIndexByte(text, '&'); entity > strings.LastIndexByte(text, ';') {
		text = text[:entity]
	}
	return strings.TrimSpace(text) + "…"
}

// length counts UTF-16 units, which is never less than Slack's count of characters.
func length(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
