// Package textfile is the one place where a file's bytes become text.
package textfile

import (
	"bytes"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader drops a byte order mark, and turns text that is marked as UTF-16 into UTF-8. Other bytes pass unchanged.
func NewReader(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// Read returns all that NewReader gives.
func Read(in io.Reader) ([]byte, error) { return io.ReadAll(NewReader(in)) }

// ReadAtMost is like Read, but refuses a text of more than limit bytes. It counts decoded bytes:
// decoding can shorten the text, so a limit on the raw bytes could cut a file off unnoticed.
func ReadAtMost(in io.Reader, limit int) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(in), int64(limit)+1))
	if len(text) > limit {
		return nil, fmt.Errorf("it is larger than %s, which is the limit", humanize.IBytes(uint64(limit)))
	}
	return text, err
}

// EncodingOf returns a file's encoding, so that an edit can keep it. Its decoder leaves a byte order mark in the text.
func EncodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}
