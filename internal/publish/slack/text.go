package slack

import (
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/gavel/gavel/internal/report"
)

var (
	// These three are all that Slack lets one escape. They disarm <!channel>, <@U1> and <url|label>.
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Slack may make a mention of a bare @channel; a word joiner, which is invisible, keeps it a word.
	broadcast = regexp.MustCompile(`(?i)@(channel|here|everyone|group)\b`)
)

// safe returns any text as one escaped line of at most limit characters.
func safe(text string, limit int) string {
	// Cleaning a huge text is slow, so only its start is used. The margin allows for white space that collapses.
	text = strings.ToValidUTF8(text[:min(len(text), 16*limit)], "")
	text = escaper.Replace(broadcast.ReplaceAllString(report.Plain(text), "@\u2060$1"))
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
