package merge

import (
	"unicode"
	"unicode/utf8"
)

// foreignStem is how many letters count in a word that is not ASCII.
const foreignStem = 5

// The classes of bytes. Those from joiner on make up tokens.
const (
	space = iota
	pause // ends a clause
	wide  // part of a character beyond ASCII
	joiner
	digit
	lower
	upper
)

var classes = func() (classes [256]uint8) {
	for b := range classes {
		switch {
		case b >= utf8.RuneSelf:
			classes[b] = wide
		case 'a' <= b && b <= 'z':
			classes[b] = lower
		case 'A' <= b && b <= 'Z':
			classes[b] = upper
		case '0' <= b && b <= '9':
			classes[b] = digit
		case b == '_':
			classes[b] = joiner
		case b == ',' || b == ';' || b == ':' || b == '\n':
			classes[b] = pause
		}
	}
	return classes
}()

// partLength measures the first part of a token: parseHTTPHeader_v2 is parse, HTTP, Header, _, v and 2.
func partLength(token string) int {
	class := classes[token[0]]
	n := 1
	if class == upper && len(token) > 1 && classes[token[1]] == lower {
		class = lower
	}
	for n < len(token) && classes[token[n]] == class {
		n++
	}
	if class != upper || n == len(token) || classes[token[n]] != lower {
		return n
	}
	if token[n:] == "s" { // URLs
		return n + 1
	}
	return n - 1
}

// startsAccented reports whether text starts with a Latin letter, which continues a word begun in ASCII.
func startsAccented(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return unicode.Is(unicode.Latin, c)
}

// unspaced reports whether c is of a script in which spaces do not set words apart.
func unspaced(c rune) bool {
	return c >= 0x0e00 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// tokenLength measures the ASCII word, number or identifier that text starts with.
func tokenLength(text string) int {
	n := 0
	for n < len(text) && classes[text[n]] >= joiner {
		n++
	}
	return n
}

func isWordCharacter(c rune) bool { return unicode.In(c, unicode.Letter, unicode.Mark, unicode.Digit) }
