package audit

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/textfile"
)

// Bundle reads what Export wrote, once.
type Bundle struct {
	title title
	lines *bufio.Scanner
	// number and offset locate the current line. count is the number of lines that are not blank.
	number, count  int
	offset, next   int64
	hash           hash.Hash
	size           int64
	read, messages atomic.Int64
	index          index

	// unread is a line that was read ahead, at the end of the removals or the log. The next call of message returns it.
	unread *message
	// seal is nil until it is read, and broken says that the lines do not match it.
	seal   *Seal
	broken bool
	// fetched says that the bundle came straight from a service, so its seal shows only that it arrived whole.
	fetched bool
}

// OpenBundle reads a bundle's title. The bundle may be compressed with gzip. The caller must close it.
func OpenBundle(from io.Reader) (*Bundle, error) {
	b := &Bundle{hash: sha256.New()}
	text, err := b.decode(from)
	if err != nil {
		return nil, err
	}
	b.lines = bufio.NewScanner(text)
	b.lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	b.lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			b.number++
			b.offset = b.next
			b.next += int64(advance)
		}
		return advance, line, err
	})
	line, err := b.line()
	if err != nil {
		return nil, err
	}
	return b, b.readTitle(line)
}

// decode returns the bundle as UTF-8. The index can reread a plain file in place. For any other input it keeps a copy of the lines.
func (b *Bundle) decode(from io.Reader) (io.Reader, error) {
	file := seekable(from)
	if file != nil {
		b.size = file.Size()
	}
	text := bufio.NewReaderSize(countingReader{from, &b.read}, 256<<10)
	start, _ := text.Peek(2) // The first read will report any error.
	if string(start) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(text)
		if err != nil {
			return nil, fmt.Errorf("cannot unpack it: %w", err)
		}
		return textfile.NewReader(unzipped), nil
	}
	if file == nil || !bytes.HasPrefix(start, []byte("{")) {
		return textfile.NewReader(text), nil
	}
	b.index.text = file
	return text, nil
}

// seekable returns nil unless the reader is at the start of something that can be read again, such as a regular file.
func seekable(from io.Reader) *io.SectionReader {
	switch from := from.(type) {
	case *io.SectionReader:
		return from
	case *os.File:
		info, err := from.Stat()
		start, _ := from.Seek(0, io.SeekCurrent)
		if err == nil && info.Mode().IsRegular() && start == 0 {
			return io.NewSectionReader(from, 0, info.Size())
		}
	}
	return nil
}

type countingReader struct {
	io.Reader
	total *atomic.Int64
}

func (c countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.total.Add(int64(n))
	return n, err
}

// line returns the next line that is not blank, or nil at the end. It is valid until the next call.
func (b *Bundle) line() ([]byte, error) {
	for b.lines.Scan() {
		if line := bytes.TrimSpace(b.lines.Bytes()); len(line) > 0 {
			return line, nil
		}
	}
	switch err := b.lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d is longer than %d MiB, which is the limit", b.number+1, maxLineBytes>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, nil // The caller will report that the seal is missing.
	default:
		return nil, err
	}
}

func (b *Bundle) readTitle(line []byte) error {
	var version struct {
		Format int `json:"gavel_bundle"`
	}
	switch err := json.Unmarshal(line, &version); {
	case line == nil:
		return errors.New("it is empty; make a bundle with `gavel export`")
	case err != nil || version.Format < 1:
		return errors.New("it is not a bundle as `gavel export` writes them, with one JSON object per line and gavel_bundle in the first")
	case version.Format > bundleFormat:
		return fmt.Errorf("the bundle has format %d, and this gavel knows %d: %w", version.Format, bundleFormat, aggregate.ErrUnsupported)
	}
	err := json.Unmarshal(line, &b.title, json.RejectUnknownMembers(true))
	if err == nil {
		line, err = json.Marshal(b.title)
	}
	if err = errors.Join(err, b.title.Prefix.Check()); err != nil {
		return fmt.Errorf("its first line is damaged: %w", err)
	}
	b.cover(line)
	return nil
}

// cover adds a line to the count and to the hash, which the seal must match.
func (b *Bundle) cover(line []byte) {
	b.count++
	b.messages.Add(1)
	b.hash.Write(line)
	b.hash.Write([]byte{'\n'})
}

// Close removes the temporary files. It does not close what the bundle is read from.
func (b *Bundle) Close() error { return b.index.close() }

// Progress implements Source.
func (b *Bundle) Progress() (messages int64, share float64) {
	if b.size > 0 {
		share = float64(b.read.Load()) / float64(b.size)
	}
	return b.messages.Load(), share
}

func (b *Bundle) head() head { return b.title.head }

func (b *Bundle) get(_ context.Context, sequence uint64) (logreader.Entry, error) {
	b.messages.Add(1)
	return b.index.get(sequence)
}
