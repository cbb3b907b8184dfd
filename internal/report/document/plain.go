package document

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// sequences matches whole terminal commands, so that coloured tool output leaves no "[31m" behind.
var sequences = regexp.MustCompile("\x1b\\[[0-?]*[ -/]*[@-~]|\x1b\\][^\x07\x1b\n]*(?:\x07|\x1b\\\\)")

// Plain returns text that is safe on one line of a terminal: each run of white
// space is one space, and escape codes and invisible controls are gone.
func Plain(text string) string { return strings.TrimSpace(clean(text)) }

// clean is Plain, but keeps a space at either end.
func clean(text string) string {
	var previous rune
	return strings.Map(func(r rune) rune {
		r = visible(r)
		if r < 0 || r == ' ' && previous == ' ' {
			return -1
		}
		previous = r
		return r
	}, withoutSequences(text))
}

// cleanCode is clean for a line of a listing, which keeps its indentation.
func cleanCode(line string) string {
	line = strings.ReplaceAll(withoutSequences(line), "\t", "    ")
	return strings.TrimRight(strings.Map(visible, line), " ")
}

// visible turns any white space into a space, and returns -1 for a character that must be dropped.
func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case isControl(r):
		return -1
	}
	return r
}

func withoutSequences(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return sequences.ReplaceAllString(text, "")
}

// isControl reports whether r is a control or format character, except for the two joiners that Persian, the Indic scripts and emoji need.
func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) && r != '\u200c' && r != '\u200d'
}

// EscapeControls escapes, in JSON, every character that Plain would remove. The value stays the same. JSON
// encoders escape only the ASCII control characters, but terminals obey others too.
func EscapeControls(json []byte) []byte {
	out := make([]byte, 0, len(json))
	for _, r := range string(json) {
		if r < unicode.MaxASCII || !isControl(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
