package events

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// reader reads JSON tolerantly and names the field in its errors. It keeps the first
// error, which ends every loop, so callers check only once, at the end.
type reader struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	dialect *dialect
	err     error
}

// readers saves half of the bytes that decoding a verdict allocates (BenchmarkDecodeInbound).
var readers = sync.Pool{New: func() any { return new(reader) }}

// lenient accepts half a surrogate pair, which a judge may send after it has cut a text in JavaScript.
var lenient = jsontext.AllowInvalidUTF8(true)

// read gives parse the one JSON value in data, in the latest dialect.
func read(data []byte, parse func(*reader)) error { return latest.read(data, parse) }

func (d *dialect) read(data []byte, parse func(*reader)) error {
	r, _ := readers.Get().(*reader)
	defer readers.Put(r)
	r.input = *bytes.NewBuffer(data)
	r.dialect = d
	r.err = nil
	r.decoder.Reset(&r.input, lenient)
	parse(r)
	if r.err != nil {
		return r.err
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Invalid.Errorf("there is more after the JSON value; send one value")
	}
	return nil
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) syntax(err error) {
	if err != nil {
		r.fail(Invalid.Errorf("not valid JSON: %.300s", strings.TrimPrefix(err.Error(), "jsontext: ")))
	}
}

// field names the value that was read last, such as findings[2].severity.
func (r *reader) field() string {
	var path strings.Builder
	for token := range r.decoder.StackPointer().Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			path.WriteString("[" + token + "]")
		} else {
			fmt.Fprintf(&path, ".%.80s", token)
		}
	}
	if path.Len() == 0 {
		return "the data"
	}
	return strings.TrimPrefix(path.String(), ".")
}

func (r *reader) mismatch(want string, got jsontext.Value) {
	if r.err == nil {
		r.fail(Invalid.Errorf("%s must be %s, not %.60s", r.field(), want, string(got)))
	}
}

// value returns the next value, which is valid only until the next read. It is nil for null.
func (r *reader) value() jsontext.Value {
	value, err := r.decoder.ReadValue()
	r.syntax(err)
	if err != nil || value.Kind() == 'n' {
		return nil
	}
	return value
}

func (r *reader) raw() []byte { return bytes.Clone(r.value()) }

func (r *reader) skip() { r.value() }

func (r *reader) next() jsontext.Kind { return r.decoder.PeekKind() }

// each calls member for every member of an object or array. Null has none.
func (r *reader) each(open, end jsontext.Kind, want string, member func()) {
	if r.next() != open {
		if value := r.value(); value != nil {
			r.mismatch(want, value)
		}
		return
	}
	_, err := r.decoder.ReadToken()
	r.syntax(err)
	for r.err == nil && r.next() != end {
		member()
	}
	_, err = r.decoder.ReadToken()
	r.syntax(err)
}

// keyed reads an object whose names are data. A value that member does not read is skipped.
func (r *reader) keyed(member func(name string)) {
	r.each('{', '}', "an object", func() {
		name := r.text()
		before := r.decoder.InputOffset()
		member(name)
		if r.decoder.InputOffset() == before {
			r.skip()
		}
	})
}

// object is like keyed, for an object whose names are fields. It gives them in lower case.
func (r *reader) object(member func(name string)) {
	r.keyed(func(name string) { member(strings.ToLower(name)) })
}

// members is like object, but skips the members that are not known. A nil list stands for all.
func (r *reader) members(known []string, member func(name string)) {
	r.object(func(name string) {
		if known == nil || slices.Contains(known, name) {
			member(name)
		}
	})
}

// list reads an array of at most limit values, without its nulls. A lone value is a list of one.
func list[T any](r *reader, name string, limit int, element func(*reader) T) []T {
	values := make([]T, 0, 4) // This is on the stack, and enough for most lists.
	add := func() {
		if r.next() == 'n' {
			r.skip()
			return
		}
		values = append(values, element(r))
		r.fail(checkCount(name, len(values), limit))
	}
	if r.next() == '[' {
		r.each('[', ']', "a list", add)
	} else {
		add()
	}
	return append([]T(nil), values...)
}

// text reads a string. A number or a boolean is taken as it is written.
func (r *reader) text() string {
	value := r.value()
	switch value.Kind() {
	case '"':
		return r.unquote(value)
	case '{', '[':
		r.mismatch("text", value)
		return ""
	default:
		return string(value)
	}
}

// optionalText is like text, but ignores an object or a list.
func (r *reader) optionalText() string {
	if kind := r.next(); kind == '{' || kind == '[' {
		r.skip()
		return ""
	}
	return r.text()
}

// optionalFlag reads a boolean, and takes anything else for false.
func (r *reader) optionalFlag() bool { return Fold(r.optionalText()) == "true" }

// warningFlag reads a boolean that keeps a gate from passing, so it takes anything but a clear no for true.
func (r *reader) warningFlag() bool {
	if kind := r.next(); kind == '{' || kind == '[' {
		r.skip()
		return true
	}
	return !slices.Contains([]string{"", "false", "no", "0"}, Fold(r.text()))
}

// optionalLine reads a line number, and ignores anything else.
func (r *reader) optionalLine() int {
	line, err := strconv.ParseUint(strings.TrimSpace(r.optionalText()), 10, 31)
	if err != nil {
		return 0
	}
	return int(line)
}

func (r *reader) unquote(quoted []byte) string {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	// The only possible error is a lone surrogate, which has become U+FFFD.
	text, _ := jsontext.AppendUnquote(nil, quoted)
	return string(text)
}

// number reads a number, which may be quoted. It is nil for null and "".
func (r *reader) number() *float64 { return r.parsed(parseNumber) }

// score is like number, but takes what the dialect allows, such as "8/10".
func (r *reader) score() *float64 { return r.parsed(r.dialect.score) }

func (r *reader) parsed(parse func(string) (float64, error)) *float64 {
	value := r.value()
	digits := bytes.Trim(value, `" `)
	if len(digits) == 0 {
		return nil
	}
	number, err := parse(string(digits))
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		r.mismatch("a number", value)
		return nil
	}
	return &number
}

// whole reads a whole number of at least low. It is 0 for null.
func (r *reader) whole(low int) int {
	number := r.number()
	if number == nil {
		return 0
	}
	if *number != math.Trunc(*number) || *number < float64(low) || *number > math.MaxInt32 {
		r.mismatch(fmt.Sprintf("a whole number from %d", low), fmt.Append(nil, *number))
		return 0
	}
	return int(*number)
}

func (r *reader) flag() bool {
	text := Fold(r.text())
	if text != "true" && text != "false" && text != "" {
		r.mismatch("true or false", []byte(text))
	}
	return text == "true"
}
