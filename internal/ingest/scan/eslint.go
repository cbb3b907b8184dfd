package scan

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// isESLint recognises the results for one file.
func isESLint(n *jsondoc.Node) bool { return n.Has("filePath") && n.Has("messages") }

func readESLint(run *Run, file *jsondoc.Node) error {
	name := file.Get("filePath").Text()
	if file.Get("messages") == nil {
		run.failf("%s has no list of messages", cleanPath(name, run.root))
	}
	// The offsets of a fix count UTF-16 code units.
	source := utf16.Encode([]rune(strings.TrimPrefix(file.Get("source").Text(), "\ufeff")))
	starts := lineStarts(source)
	return each(file, "messages", func(message *jsondoc.Node) error {
		n := note{
			Finding: events.Finding{Rule: message.Get("ruleId").Text(), Severity: events.High, Path: name},
			message: message.Get("message").Text(),
		}
		if message.Get("severity").Text() == "1" {
			n.Severity = events.Medium
		}
		if message.Get("fatal").Text() == "true" {
			run.failf("%s: %s", cleanPath(name, run.root), n.message)
		}
		n.locate(region{line: position(message.Get("line")), endLine: position(message.Get("endLine")), endColumn: position(message.Get("endColumn"))})
		n.Suggestion = message.Get("suggestions").First().Get("desc").Text()
		if last := max(n.Line, n.EndLine); n.Line > 0 && last < len(starts) {
			n.Replacement = applyFix(source, starts[n.Line-1], starts[last]-1, message.Get("fix"))
		}
		return run.add(n)
	})
}

// lineStarts returns the offset of each line. A final entry gives the offset at which one more line would start.
func lineStarts(source []uint16) []int {
	starts := []int{0}
	for i, unit := range source {
		if unit == '\n' {
			starts = append(starts, i+1)
		}
	}
	return append(starts, len(source)+1)
}

// applyFix returns source[start:end] with a fix applied, or "" if the fix does not lie within it.
func applyFix(source []uint16, start, end int, fix *jsondoc.Node) string {
	const longest = 4000 // a minified file has all its findings on one line
	offsets := fix.Get("range").Elements()
	if len(offsets) != 2 || end-start > longest {
		return ""
	}
	from, to := position(offsets[0]), position(offsets[1])
	if !slices.IsSorted([]int{start, from, to, end}) {
		return ""
	}
	fixed := string(utf16.Decode(source[start:from])) + fix.Get("text").Text() + string(utf16.Decode(source[to:end]))
	return strings.TrimSuffix(fixed, "\r")
}
