package reply

import (
	"bytes"
	"regexp"
	"strings"
)

// scanner makes the first pass over a reply, before it is parsed as Markdown. It drops drafts and comments
// and takes out the JSON, which Markdown would misread. The prose keeps every line end, so line numbers stay the same.
type scanner struct {
	text   string
	offset int
	// lineEnds counts the line ends before offset.
	lineEnds int
	// blankLines counts the lines at the start of the prose that have already been dropped.
	blankLines int

	prose         []byte
	json, fences  []Block
	unclosedFence int
	draftLine     int
	// searches counts the searches for an unknown tag's closing tag. They are limited, because each may read the whole text.
	searches int
}

var (
	fenceOpening = regexp.MustCompile("^[ \t]*(```+|~~~+)([^`\n]*)(?:\n|$)")
	jsonOpening  = regexp.MustCompile(`^(?:\[\s*)?\{\s*(?:"|//|/\*|$)`)
	jsonContent  = regexp.MustCompile(`^\s*(?:(?://[^\n]*|(?s:/\*.*?\*/))\s*)*(?:\[\s*)?\{`)
	// answerKey tells JSON that may hold a judge's answer from a sample of other data.
	answerKey   = regexp.MustCompile(`(?i)(?:verdict|findings|issues|concerns|vote|items|choice|overall_correctness|is_error)["']?\s*:|"(?:yes|no)"\s*[,}]`)
	quoteOrItem = regexp.MustCompile(`^\s*(?:>|[-*+•]\s|\d{1,3}[.)]\s)`)
)

func (s *scanner) scan() error {
	for s.offset < len(s.text) {
		rest := s.rest()
		var err error
		switch c := rest[0]; {
		case s.atLineStart() && startsFence(rest):
			s.scanFence()
		case s.atLineStart() && strings.HasPrefix(rest, "Thinking...\n"): // as Ollama's command line prints it
			err = s.dropThrough("Thinking...", "...done thinking.")
		case c == '`':
			s.keep(codeSpanLength(rest))
		case (c == '{' || c == '[') && jsonOpening.MatchString(head(rest)):
			s.scanJSON()
		case c == '<' || c == '[' || strings.HasPrefix(rest, "◁"):
			err = s.scanTag()
		default:
			s.keep(plainLength(rest))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// head returns the start of a text. Patterns are matched against only this much, so that the scan takes linear time.
func head(text string) string { return text[:min(len(text), 200)] }

// plainLength returns the length of the text up to the next character that may start code, JSON or a tag, or else to the next line.
func plainLength(text string) int {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			return i + 1
		case i > 0 && (c == '`' || c == '{' || c == '[' || c == '<' || c == "◁"[0]):
			return i
		}
	}
	return len(text)
}

// codeSpanLength is the length of the inline code that starts the text, or of its backticks if they do not close on the line.
func codeSpanLength(text string) int {
	ticks := len(text) - len(strings.TrimLeft(text, "`"))
	line, _, _ := strings.Cut(text[ticks:min(len(text), ticks+2000)], "\n")
	end := strings.Index(line, text[:ticks])
	if end < 0 || ticks >= 3 {
		return ticks
	}
	return ticks + end + ticks
}

func (s *scanner) rest() string      { return s.text[s.offset:] }
func (s *scanner) line() int         { return s.lineEnds + 1 }
func (s *scanner) atLineStart() bool { return s.offset == 0 || s.text[s.offset-1] == '\n' }

// keep moves n bytes on, and adds them to the prose.
func (s *scanner) keep(n int) {
	s.prose = append(s.prose, s.rest()[:n]...)
	s.lineEnds += strings.Count(s.rest()[:n], "\n")
	s.offset += n
}

// drop moves n bytes on, and adds only their line ends to the prose.
func (s *scanner) drop(n int) {
	ends := strings.Count(s.rest()[:n], "\n")
	s.prose = append(s.prose, strings.Repeat("\n", ends)...)
	s.lineEnds += ends
	s.offset += n
}

// recentProse returns the end of the prose so far, cut into the earlier lines and the current one.
func (s *scanner) recentProse() (earlier, current string) {
	recent := s.prose[max(0, len(s.prose)-1000):]
	cut := bytes.LastIndexByte(recent, '\n') + 1
	return string(recent[:cut]), string(recent[cut:])
}

// leadIn returns the last line of prose before the current place.
func (s *scanner) leadIn() string {
	earlier, current := s.recentProse()
	text := strings.TrimRight(earlier+current, " \t\n")
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func startsFence(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return (strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")) && fenceOpening.MatchString(head(text))
}

// scanFence takes the code fence that starts here.
func (s *scanner) scanFence() {
	opening := fenceOpening.FindStringSubmatch(s.rest())
	if opening == nil {
		s.keep(1)
		return
	}
	content, closing := cutFence(s.rest()[len(opening[0]):], opening[1])
	length := len(opening[0]) + len(content) + len(closing)
	leadIn := s.leadIn()
	block := Block{Text: content, Line: s.line() + 1, Quoted: presentsQuotation(leadIn)}
	inList := len(leadingBlanks(opening[0])) > 0 && (quoteOrItem.MatchString(leadIn) || leadingBlanks(leadIn) != "")
	isJSON := jsonContent.MatchString(content)
	switch {
	case draftName.MatchString(strings.TrimSpace(opening[2])) && closing != "":
		s.drop(length)
		return
	case inList:
	case isJSON && answerKey.MatchString(content):
		s.drop(len(opening[0]))
		s.scanFencedAnswer(len(content), block.Quoted)
		s.drop(len(closing))
		return
	case isJSON:
		block.Sample = closing != ""
		s.json = append(s.json, block)
	default:
		s.fences = append(s.fences, block)
	}
	if closing == "" && strings.TrimSpace(content) != "" {
		s.unclosedFence = s.line()
	}
	s.keep(length)
}

// cutFence returns a fence's content and its closing line, which is empty if the text ends first.
func cutFence(text, marker string) (content, closing string) {
	offset := 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, marker) && strings.Trim(trimmed, marker[:1]) == "" {
			return text[:offset], line
		}
		offset += len(line)
	}
	return text, ""
}
