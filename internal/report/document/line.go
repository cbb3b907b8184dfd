package document

import (
	"fmt"
	"slices"
	"strings"
)

// Tone is what a span means to the reader. A renderer may show it as a colour.
type Tone string

// The tones. The zero Tone is neutral.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
	Muted   Tone = "muted"
)

// Span is a run of plain text in one style. It holds no line break, control
// character or bidirectional override, but it is not escaped for any markup.
type Span struct {
	Text   string `json:"text"`
	Tone   Tone   `json:"tone,omitempty"`
	Strong bool   `json:"strong,omitzero"`
	Code   bool   `json:"code,omitzero"`
	// Icon marks an emoji that adds nothing to the words. Terminals leave it out.
	Icon bool `json:"icon,omitzero"`

	// place is set if the span names lines of a file. url is their web address, which Document.Linked fills in.
	place place
	url   string
}

// Line is a run of spans, which a renderer may wrap.
type Line []Span

// Text returns plain text.
func Text(text string) Line { return Line{{Text: clean(text)}} }

// Textf is Text with formatting.
func Textf(format string, args ...any) Line { return Text(fmt.Sprintf(format, args...)) }

// Code returns a path, a name or a command.
func Code(text string) Line { return Line{{Text: Plain(text), Code: true}} }

// Icon returns an emoji and the space after it.
func Icon(emoji string) Line { return Line{{Text: emoji + " ", Icon: true}} }

// Words returns what someone wrote, on one line. What they put between backticks is code.
func Words(text string) Line {
	text = Plain(text)
	if strings.Count(text, "`")%2 != 0 || strings.Contains(text, "``") {
		return Text(text)
	}
	var line Line
	for i, part := range strings.Split(text, "`") {
		line = append(line, Span{Text: part, Code: i%2 == 1})
	}
	return line
}

// Join returns the parts as one line.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// After returns the line with text before it, or nothing if the line is empty.
func (l Line) After(text string) Line {
	if l.String() == "" {
		return nil
	}
	return Join(Text(text), l)
}

// Bold returns the line in strong type.
func (l Line) Bold() Line { return l.styled(func(s *Span) { s.Strong = true }) }

// In returns the line in a tone.
func (l Line) In(tone Tone) Line { return l.styled(func(s *Span) { s.Tone = tone }) }

func (l Line) styled(style func(*Span)) Line {
	l = slices.Clone(l)
	for i := range l {
		style(&l[i])
	}
	return l
}

// WithIcons returns the line's words and icons, without styles.
func (l Line) WithIcons() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// String returns the line's words, without icons or styles.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		if !span.Icon {
			text.WriteString(span.Text)
		}
	}
	return Plain(text.String())
}
