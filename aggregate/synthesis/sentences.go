package synthesis

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

var sentenceEnd = regexp.MustCompile(`[.!?]\s+|[。！？]`)

// sentences splits text, and keeps each sentence word for word.
func sentences(text string) (all []string) {
	start := 0
	for _, at := range sentenceEnd.FindAllStringIndex(text, -1) {
		if before := text[:at[0]]; !strings.HasSuffix(before, "e.g") && !strings.HasSuffix(before, "i.e") {
			all = append(all, strings.TrimSpace(text[start:at[1]]))
			start = at[1]
		}
	}
	if rest := strings.TrimSpace(text[start:]); rest != "" {
		all = append(all, rest)
	}
	return all
}

// excerpt returns a text, or the start of a long one up to the end of a sentence or word. Nothing is added.
func excerpt(text string) string {
	const longest = 400
	text = strings.TrimSpace(text)
	if len(text) <= longest {
		return text
	}
	head := wording.Head(text, longest)
	if ends := sentenceEnd.FindAllStringIndex(head, -1); len(ends) > 0 && ends[len(ends)-1][1] > longest/4 {
		return strings.TrimSpace(head[:ends[len(ends)-1][1]])
	}
	if space := strings.LastIndexByte(head, ' '); space > 0 {
		return head[:space]
	}
	return head
}

// withFullStop ends a text with a full stop, unless it ends already.
func withFullStop(text string) string {
	if text != strings.TrimRight(text, ".!?。！？") {
		return text
	}
	return text + "."
}

func credited(text string, judges []string) string {
	return excerpt(text) + " (" + strings.Join(judges, ", ") + ")"
}

func named(members []*member) string {
	return credited("", lists.Map(members, func(m *member) string { return m.Judge }))
}

func raisedBy(findings []finding) string {
	names := lists.Map(findings, func(f finding) string { return f.Judge })
	return credited("", slices.Compact(names))
}
