// Package reply reads what a judge wrote: Markdown, plain text, JSON, or a mix of them.
//
// A reply counts as an approval only if the judge's own words say so and nothing
// else in it says otherwise. Whatever leaves doubt is an error that names the cause.
package reply

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// maxProseBytes limits the text around a reply's JSON. It is twice what fits in an event.
const maxProseBytes = 2 * events.MaxEventBytes

// ErrNoVerdict says that a text does not look like a judge's reply at all.
var ErrNoVerdict = errors.New(`there is no verdict in it; give a JSON object such as {"verdict": "approve", "reasoning": "…"}, or Markdown with a **Verdict:** line`)

// ErrMixedRejection is for a rejection in a file that is read as something other than a reply, such as a scan.
var ErrMixedRejection = errors.New("a rejection is mixed with input of another kind, where it would not count; give the verdict a file of its own")

// Error is a problem at one line of a reply.
type Error struct {
	// Line counts from 1.
	Line    int
	Problem string
}

func (e *Error) Error() string { return e.Problem }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Problem: fmt.Sprintf(format, args...)}
}

// Block is a piece of JSON or the content of a code fence.
type Block struct {
	Text string
	// Line is the line on which Text starts.
	Line int
	// Quoted says that the words around the block present it as somebody else's, or as an example.
	Quoted bool
	// Sample is set if the block is complete and has no verdict member. A parse error in such a block is tolerated if the reply has a verdict.
	Sample bool
}

// IsArray reports whether the block is a JSON array.
func (b Block) IsArray() bool { return strings.HasPrefix(strings.TrimSpace(b.Text), "[") }

// Text is a reply without its drafts, cut into JSON and prose.
type Text struct {
	// JSON holds the JSON blocks that are outside quotations and lists. Fences holds the other code fences there.
	JSON, Fences []Block

	lines    []line
	sections []section
	// around is the prose before and after a reply that is entirely inside a code fence.
	around []line
	// unclosedFence is the line of a code fence that has content and no end, or 0.
	unclosedFence int
	// draftLine is the line of a dropped draft, or of a dropped comment that mentions a verdict. It is 0 if there was none.
	draftLine int
}

// Parse takes a reply apart. The text must have "\n" for line ends.
func Parse(text string) (*Text, error) {
	t, err := parse(text)
	if err != nil || t.HasVerdictLabel() {
		return t, err
	}
	return t.unwrap(text), nil
}

func parse(text string) (*Text, error) {
	s := scanner{text: dedentAll(strings.ReplaceAll(text, "\u00a0", " "))}
	if err := s.scan(); err != nil {
		return nil, err
	}
	t := &Text{JSON: s.json, Fences: s.fences, unclosedFence: s.unclosedFence, draftLine: s.draftLine}
	prose := string(s.prose)
	if len(prose)-strings.Count(prose, "\n") > maxProseBytes || deepNesting.MatchString(prose) {
		if !strings.Contains(strings.ToLower(prose), "verdict") && !t.hasAnswerInJSON() {
			return t, nil
		}
		return nil, errorAt(1, "the text is longer than 1 MiB or nested more than 100 levels deep, which are the limits for a reply; shorten it")
	}
	t.lines = readLines(strings.TrimRight(prose, " \t\n"))
	t.sections = cutSections(t.lines)
	return t, nil
}

func (t *Text) hasAnswerInJSON() bool {
	return slices.ContainsFunc(t.JSON, func(block Block) bool { return answerKey.MatchString(block.Text) })
}

// HasProse reports whether the reply has any words outside its JSON.
func (t *Text) HasProse() bool { return len(t.lines) > 0 }

// HasVerdictLabel reports whether the judge's own words have a line such as "**Verdict:** APPROVE".
func (t *Text) HasVerdictLabel() bool {
	return slices.ContainsFunc(t.sections, func(s section) bool { return s.name == sectionVerdict })
}

// unwrap reads a Markdown verdict that is entirely inside a code fence, as chat models write it.
// The words around the fence must introduce it as the judge's own. If there is no such verdict, it returns t.
func (t *Text) unwrap(text string) *Text {
	isFence := func(l line) bool { return startsFence(l.raw) && indentOf(l.raw) == 0 }
	first := slices.IndexFunc(t.lines, isFence)
	last := len(t.lines) - 1
	for last >= 0 && !isFence(t.lines[last]) {
		last--
	}
	if first < 0 || t.hasAnswerInJSON() || !introducesOwnAnswer(t.lines[:first], t.lines[last+1:]) {
		return t
	}
	lines := strings.Split(text, "\n")
	end := t.lines[last].number - 1
	if first == last {
		end = len(lines)
	}
	start := t.lines[first].number
	inner, err := parse(strings.Repeat("\n", start) + strings.Join(lines[start:end], "\n"))
	if err != nil || !inner.HasVerdictLabel() {
		return t
	}
	inner.around = slices.Concat(t.lines[:first], t.lines[last+1:])
	if first == last {
		inner.unclosedFence = start
	}
	return inner
}

// dedentAll removes the indentation that every line has, as in a shell's here-document. Markdown would read such a text as code.
func dedentAll(text string) string {
	indent := ""
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if indent == "" {
			indent = leadingBlanks(line)
		}
		if indent == "" || !strings.HasPrefix(line, indent) {
			return text
		}
	}
	return withoutIndent(text, indent)
}

func withoutIndent(text, indent string) string {
	return strings.ReplaceAll("\n"+text, "\n"+indent, "\n")[1:]
}

func leadingBlanks(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}
