package document

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	// active matches mentions, URLs, issue numbers, commit ids and emoji codes. GitHub and GitLab turn those into
	// links or images after parsing the Markdown, so a backslash does not stop them. Only a code span does.
	active = regexp.MustCompile(`(?i)@|[#!]\d|://|www\.|gh-\d|:[a-z+][\w+-]*:(?:[^:]|$)|^[0-9a-f]{7,40}\.?$`)
	token  = regexp.MustCompile(`[^ ()"',;]+`)
	// opener matches what would start a list or a horizontal rule at the start of a line.
	opener = regexp.MustCompile(`^(\d+)([.)](?: |$))|^()([-+=])`)
)

// inline returns a line as Markdown that shows its text and does nothing else.
func inline(line Line) string {
	return opener.ReplaceAllString(markup(line, codeSpan), `$1$3\$2$4`)
}

// cell is like inline, for a table's cell. Parsers disagree about a pipe within code there, so the pipe goes between two code spans.
func cell(line Line) string {
	return markup(line, func(code string) string {
		parts := strings.Split(code, "|")
		for i, part := range parts {
			parts[i] = codeSpan(part)
		}
		return strings.Join(parts, `\|`)
	})
}

func markup(line Line, code func(string) string) string {
	var out strings.Builder
	for len(line) > 0 {
		n := 1
		for n < len(line) && line[n].Strong == line[0].Strong && line[n].url == line[0].url {
			n++
		}
		var run strings.Builder
		for _, span := range joined(withoutMentions(joined(line[:n]))) {
			if span.Code {
				run.WriteString(code(span.Text))
			} else {
				run.WriteString(escape(span.Text))
			}
		}
		text := run.String()
		if url := line[0].url; url != "" {
			text = "[" + text + "](" + url + ")"
		}
		if inner := strings.TrimSpace(text); line[0].Strong && inner != "" {
			text = strings.Replace(text, inner, "**"+inner+"**", 1)
		}
		out.WriteString(text)
		line = line[n:]
	}
	return strings.TrimSpace(out.String())
}

// joined merges neighbouring spans that are both code, or both not code.
func joined(line Line) Line {
	var spans Line
	var text strings.Builder
	for _, span := range line {
		if span.Text == "" {
			continue
		}
		span.Code = span.Code && strings.TrimSpace(span.Text) != ""
		if len(spans) == 0 || spans[len(spans)-1].Code != span.Code {
			spans = append(spans, Span{Code: span.Code})
			text.Reset()
		}
		text.WriteString(span.Text)
		spans[len(spans)-1].Text = text.String()
	}
	return spans
}

// withoutMentions turns each word that a code host would act on into code.
func withoutMentions(line Line) Line {
	var spans Line
	for _, span := range line {
		done := 0
		for _, at := range token.FindAllStringIndex(span.Text, -1) {
			if word := span.Text[at[0]:at[1]]; !span.Code && active.MatchString(word) {
				word = strings.TrimRight(word, ".?")
				spans = append(spans, Span{Text: span.Text[done:at[0]]}, Span{Text: word, Code: true})
				done = at[0] + len(word)
			}
		}
		spans = append(spans, Span{Text: span.Text[done:], Code: span.Code})
	}
	return spans
}

func escape(text string) string {
	var out strings.Builder
	previous := ' '
	for i, r := range text {
		next, _ := utf8.DecodeRuneInString(text[i+utf8.RuneLen(r):])
		// Do not escape "_" inside a word or "&" before a space. They are harmless, and the Markdown source stays readable.
		harmless := r == '_' && isWordy(previous) && isWordy(next) || r == '&' && next == ' '
		if !harmless && strings.ContainsRune("\\`*_[]<>|~&$#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		previous = r
	}
	return out.String()
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func codeSpan(code string) string {
	if strings.TrimSpace(code) == "" {
		return code
	}
	fence := strings.Repeat("`", longestBackticks(code)+1)
	if len(fence) > 1 || strings.HasPrefix(code, " ") {
		code = " " + code + " "
	}
	return fence + code + fence
}

// Fence returns a Markdown code fence that no line of the code can close.
func Fence(code string) string { return strings.Repeat("`", max(3, longestBackticks(code)+1)) }

func longestBackticks(text string) (longest int) {
	run := 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}
