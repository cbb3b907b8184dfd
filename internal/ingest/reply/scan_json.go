package reply

import (
	"regexp"
	"strings"
)

// scanFencedAnswer takes the JSON in the next n bytes. Remarks beside it stay prose, since they may withdraw it.
func (s *scanner) scanFencedAnswer(n int, quoted bool) {
	for end := s.offset + n; s.offset < end; {
		rest := s.text[s.offset:end]
		if rest[0] != '{' && (rest[0] != '[' || !jsonOpening.MatchString(head(rest))) {
			s.keep(plainLength(rest))
			continue
		}
		length, _ := jsonLength(rest)
		s.json = append(s.json, Block{Text: rest[:length], Line: s.line(), Quoted: quoted})
		s.drop(length)
	}
}

var sentenceGoesOn = regexp.MustCompile(`^["'”]?[ ,]*\p{Ll}`)

// scanJSON takes JSON that has no fence.
func (s *scanner) scanJSON() {
	length, closed := jsonLength(s.rest())
	text := s.rest()[:length]
	_, before := s.recentProse()
	if quoteOrItem.MatchString(before) {
		s.keep(length)
		return
	}
	before = strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(before), "json"), " *_`")
	inSentence := before != "" && !strings.ContainsAny(before[len(before)-1:], ":.!,") || sentenceGoesOn.MatchString(head(s.rest()[length:]))
	isAnswer := answerKey.MatchString(text)
	if isAnswer || !inSentence {
		quoted := inSentence || presentsQuotation(strings.TrimRight(strings.TrimSuffix(s.leadIn(), "json"), " `"))
		s.json = append(s.json, Block{Text: text, Line: s.line(), Quoted: quoted, Sample: closed && !isAnswer})
	}
	if isAnswer || length > maxProseBytes {
		s.drop(length)
	} else {
		s.keep(length)
	}
}

// jsonLength pairs the brackets of the JSON that starts the text. A string that runs past its line ends the JSON there.
func jsonLength(text string) (length int, closed bool) {
	depth := 0
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\n':
			return i + 1, false
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case strings.HasPrefix(text[i:], "//"):
			i += lengthThrough(text[i:], "\n") - 1
		case strings.HasPrefix(text[i:], "/*"):
			i += lengthThrough(text[i:], "*/") - 1
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}

// lengthThrough is the length of the text up to the end of the first marker, or of all of it.
func lengthThrough(text, marker string) int {
	_, after, _ := strings.Cut(text, marker)
	return len(text) - len(after)
}
