package audit

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/internal/broker/logreader"
)

// A bundle is JSON Lines: a title, the tombstones and retention's counts, the log's entries in order, the stored outputs, and a seal.
const (
	bundleFormat = 1
	maxLineBytes = 96 << 20 // the largest NATS message, in base64
)

type title struct {
	Format     int       `json:"gavel_bundle"`
	ExportedAt time.Time `json:"exported_at"`
	head
}

// Seal is a bundle's last line. It covers every line before it.
type Seal struct {
	Lines  int    `json:"lines"`
	SHA256 string `json:"sha256"`
	// Signature is empty if the bundle is not signed.
	Signature string `json:"signature,omitempty"`
}

// The kinds of line after the title.
const (
	removalLine = "removal"
	logLine     = "log"
	outputLine  = "output"
	sealLine    = "seal"
)

type sealed struct {
	Kind string `json:"kind"`
	Seal
}

// record is a stored message, byte for byte. The body is a string, so that a tool that reformats the bundle's JSON does
// not change it.
type record struct {
	Kind     string              `json:"kind"`
	Sequence uint64              `json:"sequence"`
	Time     time.Time           `json:"time"`
	Subject  string              `json:"subject"`
	Header   map[string][]string `json:"header,omitempty"`
	// Escaped says that the subject and the header are percent-encoded, as they were not UTF-8.
	Escaped bool   `json:"escaped,omitzero"`
	Body    string `json:"body,omitempty"`
	Base64  []byte `json:"body_base64,omitempty"`
	// Check is a CRC of the rest of the line. It is easy to forge, but it shows which line changed when the seal is broken.
	Check string `json:"check,omitempty"`
}

func newRecord(kind string, entry logreader.Entry) record {
	// Escapes can make a text six times as long.
	const maxText = maxLineBytes / 8
	r := record{Kind: kind, Sequence: entry.Sequence, Time: entry.Time.UTC(), Subject: entry.Subject, Header: entry.Header}
	if utf8.Valid(entry.Body) && len(entry.Body) <= maxText {
		r.Body = string(entry.Body)
	} else {
		r.Base64 = entry.Body
	}
	r.Escaped = !utf8.ValidString(r.Subject)
	for name, values := range r.Header {
		for _, value := range values {
			r.Escaped = r.Escaped || !utf8.ValidString(name) || !utf8.ValidString(value)
		}
	}
	if r.Escaped {
		r.convert(url.PathEscape)
	}
	return r
}

func (r *record) convert(change func(string) string) {
	header := make(map[string][]string, len(r.Header))
	for name, values := range r.Header {
		for _, value := range values {
			header[change(name)] = append(header[change(name)], change(value))
		}
	}
	r.Subject = change(r.Subject)
	r.Header = header
}

func (r record) entry() logreader.Entry {
	if r.Escaped {
		r.convert(func(text string) string {
			plain, _ := url.PathUnescape(text) // a bad escape fails the line's check
			return plain
		})
	}
	return logreader.Entry{Sequence: r.Sequence, Time: r.Time.UTC(), Subject: r.Subject, Header: r.Header, Body: append(r.Base64, r.Body...)}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const checkBytes = len(`,"check":"01234567"}`)

func appendCheck(to, start []byte) []byte {
	return fmt.Appendf(to, `,"check":"%08x"}`, crc32.Checksum(start, castagnoli))
}

// line returns the record as gavel writes it, with a check of its own.
func (r record) line() ([]byte, error) {
	r.Check = ""
	text, err := json.Marshal(r, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	return appendCheck(text[:len(text)-1], text[:len(text)-1]), nil
}

// readRecord also returns the line as gavel would have written it, and whether the line's check matches.
func readRecord(line []byte) (r record, written []byte, intact bool, err error) {
	if err := json.Unmarshal(line, &r, json.RejectUnknownMembers(true)); err != nil {
		return r, nil, false, err
	}
	if r.Kind != logLine && r.Kind != outputLine && r.Kind != removalLine {
		return r, nil, false, errors.New("it is of no known kind")
	}
	if start := line[:max(len(line)-checkBytes, 0)]; bytes.HasSuffix(line, appendCheck(nil, start)) {
		return r, line, true, nil
	}
	written, err = r.line()
	return r, written, bytes.HasSuffix(written, []byte(`"`+r.Check+`"}`)), err
}
