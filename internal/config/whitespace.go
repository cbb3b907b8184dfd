package config

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// oddSpaces is a character class of the blank or invisible characters that YAML does not treat as white space.
const oddSpaces = `\x{a0}\x{2000}-\x{200b}\x{202f}\x{205f}\x{3000}\x{feff}`

var (
	// quotedOrComment matches the parts of a line in which any character may stand.
	quotedOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^']*'|(?:^|\s)#.*`)
	// misplacedSpace captures a tab in the indentation, or an odd space where YAML needs a plain one.
	misplacedSpace = regexp.MustCompile(`^ *(\t)|(?:^|[ :,\[{-])([` + oddSpaces + `])|([` + oddSpaces + `])(?:$|[ :,\]}#])`)
	blockStart     = regexp.MustCompile(`[:-] +[|>][-+0-9]* *$`)
)

// blameWhitespace replaces a file's error with one about its first misplaced tab or no-break space, if it
// has one. Such a character cannot be seen, and the parser's own error for it points somewhere else.
func blameWhitespace(text string, refusal error) error {
	const outside = -1
	blockIndent := outside
	for i, line := range strings.Split(text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if blockIndent != outside && (indent > blockIndent || strings.TrimSpace(line) == "") {
			continue
		}
		line = quotedOrComment.ReplaceAllStringFunc(strings.TrimSuffix(line, "\r"), func(part string) string {
			if strings.HasPrefix(strings.TrimSpace(part), "#") {
				return ""
			}
			return `""`
		})
		blockIndent = outside
		if blockStart.MatchString(line) {
			blockIndent = indent
		}
		found := misplacedSpace.FindStringSubmatch(line)
		if found != nil && strings.Trim(line, " \t") != "" {
			return &problem{line: i + 1, err: describeSpace([]rune(strings.Join(found[1:], ""))[0])}
		}
	}
	return refusal
}

func describeSpace(space rune) error {
	name := "an invisible character"
	switch {
	case space == '\t':
		return fmt.Errorf("the line is indented with a tab (%U), which YAML does not allow; use spaces", space)
	case space == '\u00a0' || space == '\u202f':
		name = "a no-break space"
	case unicode.IsSpace(space):
		name = "a special space"
	}
	return fmt.Errorf("the line has %s (%U), which YAML does not read as a space; replace it with a plain one", name, space)
}
