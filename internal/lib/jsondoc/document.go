package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"

	"github.com/gavel/gavel/internal/lib/textfile"
)

// Document is a file that holds one JSON object, to be edited through Root.
type Document struct {
	Root *Node

	before, after []byte
	layout        layout
	encoding      encoding.Encoding
}

var (
	objectStart = regexp.MustCompile(`(?m)^[ \t\x{feff}]*\{`)
	firstIndent = regexp.MustCompile(`^\{[ \t]*(\r?\n)(?:[ \t]*\r?\n)*([ \t]*)`)
)

// Load reads a file's content. Bytes will keep its encoding, its indentation, its line
// ends, and any text around the object, such as a code fence.
func Load(data []byte) (*Document, error) {
	d := &Document{encoding: textfile.EncodingOf(data)}
	text, err := d.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	opening := objectStart.FindIndex(text)
	end := bytes.LastIndexByte(text, '}') + 1
	if opening == nil || end < opening[1] {
		return nil, errors.New("it holds no JSON object")
	}
	start := opening[1] - 1
	d.Root, err = Parse(text[start:end])
	if err != nil {
		line, problem := Explain(text[start:end], err)
		return nil, fmt.Errorf("line %d: %s", line+bytes.Count(text[:start], []byte("\n")), problem)
	}
	d.before = text[:start]
	d.after = text[end:]
	if found := firstIndent.FindSubmatch(text[start:]); found != nil {
		d.layout = layout{newline: string(found[1]), indent: string(found[2])}
	}
	return d, nil
}

// Explain returns the line of data, from 1, at which Parse failed with err, and the cause.
func Explain(data []byte, err error) (line int, problem string) {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return 1, err.Error()
	}
	line = 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
	if errors.Is(err, jsontext.ErrDuplicateName) {
		return line, fmt.Sprintf("%.80q is given twice in one object; keep one", syntax.JSONPointer.LastToken())
	}
	return line, fmt.Sprintf("not valid JSON: %v", syntax.Err)
}

// Bytes returns the file's content with the edits.
func (d *Document) Bytes() ([]byte, error) {
	text := append(d.layout.append(bytes.Clone(d.before), d.Root, 0), d.after...)
	return d.encoding.NewEncoder().Bytes(text)
}

// layout is how edited objects and arrays are written. The zero value puts them on one line.
type layout struct{ newline, indent string }

func (l layout) append(out []byte, n *Node, depth int) []byte {
	if !n.changed() {
		return append(out, n.raw...)
	}
	out = append(out, n.raw[0])
	for i, c := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		out = l.appendBreak(out, depth+1)
		if n.IsObject() {
			out = append(appendQuoted(out, c.name), ':')
			if l.newline != "" {
				out = append(out, ' ')
			}
		}
		out = l.append(out, c.value, depth+1)
	}
	if len(n.children) > 0 {
		out = l.appendBreak(out, depth)
	}
	return append(out, n.raw[len(n.raw)-1])
}

func (l layout) appendBreak(out []byte, depth int) []byte {
	return append(append(out, l.newline...), strings.Repeat(l.indent, depth)...)
}
