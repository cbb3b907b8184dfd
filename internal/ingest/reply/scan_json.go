package reply

import (
	"regexp"
	"strings"
)

// scanFencedAnswer extracts the JSON from the next n bytes. Any remarks beside it are kept as prose, since they may withdraw the answer.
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

// jsonLength returns the length of the JSON that starts the text, by pairing brackets. A string that is not closed on its line ends the JSON.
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
