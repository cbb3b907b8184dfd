package importer

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// object is one JSON object and where it starts.
type object struct {
	*jsondoc.Node
	place Place
}

var (
	errStray    = errors.New("this is not a JSON object; fix the line or remove it")
	errCutShort = errors.New("the JSON that starts here is never closed; the file may have been cut short, or lack a quote or a bracket")
)

// startsAsJSON reports whether the text starts with an object, an array of them or a comment.
func startsAsJSON(in *bufio.Reader) bool {
	inArray := false
	for n := 1; ; n++ {
		head, err := in.Peek(n)
		if err != nil {
			return inArray
		}
		switch c := head[n-1]; {
		case isSpace(c):
		case c == '[' && !inArray:
			inArray = true
		case c == '/':
			head, _ = in.Peek(n + 1)
			return len(head) > n && (head[n] == '/' || head[n] == '*')
		default:
			return c == '{' || c == ']' && inArray
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

// splitter cuts a stream into JSON objects, which come one after another or in an
// array. It holds one at a time, and drops comments and trailing commas.
type splitter struct {
	in    *bufio.Reader
	place Place
	err   error
	text  []byte
	// inArray says that the objects are in an array, which starts on arrayLine.
	inArray   bool
	arrayLine int
	// byLine says that the last object was on a single line.
	byLine bool
	// done says that nothing more can be read.
	done bool
}

// objects yields the rest of the stream's objects. In a file with one object per line, it goes on after a bad line.
func (s *splitter) objects(yield func(object, error) bool) {
	for !s.done && s.seek() {
		start := s.place
		node, err := s.next()
		s.done = err != nil && (s.inArray || s.place.Line > start.Line || s.err != nil)
		if !yield(object{node, start}, err) {
			return
		}
	}
	if s.done {
		return
	}
	s.done = true
	if !errors.Is(s.err, io.EOF) {
		yield(object{}, s.place.failed(s.err))
	} else if s.inArray {
		yield(object{}, s.place.at(s.arrayLine).Errorf("%w", errCutShort))
	}
}

// peek returns the next byte, or 0 with s.err set.
func (s *splitter) peek() byte {
	head, err := s.in.Peek(1)
	s.err = err
	if err != nil {
		return 0
	}
	return head[0]
}

func (s *splitter) take() (c byte) {
	c, s.err = s.in.ReadByte()
	if c == '\n' {
		s.place.Line++
	}
	return c
}

func (s *splitter) startsWith(prefix string) bool {
	head, _ := s.in.Peek(len(prefix))
	return string(head) == prefix
}

// seek moves to the next value, and reports whether there is one.
func (s *splitter) seek() bool {
	for c := s.peek(); s.err == nil; c = s.peek() {
		switch {
		case isSpace(c) || c == ',':
			s.take()
		case c == '[' && !s.inArray, c == ']' && s.inArray:
			s.take()
			s.inArray = c == '['
			s.arrayLine = s.place.Line
		case c == 0xEF && s.startsWith("\ufeff"): // files that were joined may each have a byte order mark
			_, _ = s.in.Discard(len("\ufeff"))
		case c == 'n' && s.inArray && s.startsWith("null"):
			_, _ = s.in.Discard(len("null"))
		case s.atComment():
			s.skipComment()
		default:
			return true
		}
	}
	return false
}

func (s *splitter) atComment() bool { return s.startsWith("//") || s.startsWith("/*") }

// skipComment skips a comment but keeps its line ends, so that errors name the right line.
func (s *splitter) skipComment() {
	if s.startsWith("//") {
		s.skipLine()
		return
	}
	_, _ = s.in.Discard(len("/*"))
	for s.err == nil && !s.startsWith("*/") {
		c := s.take()
		if c == '\n' {
			s.text = append(s.text, c)
		}
	}
	_, _ = s.in.Discard(len("*/"))
	s.text = append(s.text, ' ')
}

func (s *splitter) skipLine() {
	for c := s.peek(); s.err == nil && c != '\n'; c = s.peek() {
		s.take()
	}
}

func (s *splitter) next() (*jsondoc.Node, error) {
	start := s.place
	if s.peek() != '{' {
		head, _ := s.in.Peek(100)
		line, _, _ := strings.Cut(string(head), "\n")
		s.skipLine()
		// Callers may ignore errStray, so a line that states a rejection gets a different error.
		if reply.HasRejectionLine(line) {
			return nil, start.Errorf("%w", reply.ErrMixedRejection)
		}
		return nil, start.Errorf("%w", errStray)
	}
	if err := s.scan(); err != nil {
		return nil, start.Errorf("%w", err)
	}
	s.byLine = !s.inArray && s.place.Line == start.Line
	if err := checkText(s.text, start); err != nil {
		return nil, err
	}
	node, err := jsondoc.Parse(s.text)
	if err != nil {
		line, problem := jsondoc.Explain(s.text, err)
		return nil, start.at(start.Line+line-1).Errorf("%s", problem)
	}
	return node, nil
}

// scan copies one object to s.text. It only pairs brackets; the parser finds what else is wrong.
func (s *splitter) scan() error {
	// A review file wraps a verdict in two levels.
	const deepest = events.MaxNesting + 2
	s.text = s.text[:0]
	firstLine := s.place.Line
	var depth, last int // last is the index of the last byte that is not a space
	for c := s.peek(); s.err == nil; c = s.peek() {
		if c == '/' && s.atComment() {
			s.skipComment()
			continue
		}
		if c == '\n' && s.place.Line == firstLine && s.lineIsCut(s.text[last]) {
			return errCutShort
		}
		s.text = append(s.text, s.take())
		switch c {
		case '"':
			closed := s.scanString()
			if !closed {
				return s.unclosedString(firstLine)
			}
		case '{', '[':
			depth++
			if depth > deepest {
				s.skipLine()
				return events.TooLarge.Errorf("the JSON is nested deeper than %d levels, which is the limit", events.MaxNesting)
			}
		case '}', ']':
			if s.text[last] == ',' {
				s.text[last] = ' '
			}
			depth--
			if depth == 0 {
				return nil
			}
		}
		if !isSpace(c) {
			last = len(s.text) - 1
		}
	}
	return s.ended()
}

// lineIsCut reports whether an unfinished line was cut off, because a new object starts on the next line. last is the line's last byte.
func (s *splitter) lineIsCut(last byte) bool {
	return !s.inArray && s.startsWith("\n{") && (s.byLine || !strings.ContainsRune("[,:", rune(last)))
}

// scanString copies the rest of a string, and reports whether it closes on its line.
func (s *splitter) scanString() bool {
	for s.peek(); s.err == nil; s.peek() {
		head, _ := s.in.Peek(s.in.Buffered())
		n := bytes.IndexAny(head, "\"\\\n")
		if n < 0 {
			n = len(head)
		}
		s.text = append(s.text, head[:n]...)
		_, _ = s.in.Discard(n)
		if n == len(head) {
			continue
		}
		if s.peek() == '\n' {
			return false
		}
		c := s.take()
		s.text = append(s.text, c)
		if c == '"' {
			return true
		}
		if s.peek() != '\n' && s.err == nil {
			s.text = append(s.text, s.take())
		}
	}
	return false
}

func (s *splitter) unclosedString(firstLine int) error {
	if s.err != nil || s.place.Line == firstLine {
		return s.ended()
	}
	return events.Invalid.Errorf(`a string on line %d is not closed; add the quote, or write a line break as \n`, s.place.Line)
}

func (s *splitter) ended() error {
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		return s.err
	}
	return errCutShort
}
