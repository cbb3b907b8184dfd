package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/gavel/gavel/internal/audit/scratch"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// index finds a bundle's log entries again by their sequences.
type index struct {
	// text is the bundle. If it is nil, the lines are kept in copies.
	text   io.ReaderAt
	copies scratch.File
	places scratch.Table[place]
	last   uint64
}

// place says where an entry's line is.
type place struct {
	Offset int64
	Length int
}

func (x *index) add(sequence uint64, offset int64, line []byte) (err error) {
	if x.text == nil {
		if offset, err = x.copies.Append(line); err != nil {
			return err
		}
	}
	x.last = sequence
	return x.places.Put(strconv.FormatUint(sequence, 10), &place{offset, len(line)})
}

func (x *index) get(sequence uint64) (logreader.Entry, error) {
	at, err := x.places.Get(strconv.FormatUint(sequence, 10))
	if err != nil || at == nil {
		return logreader.Entry{}, cmp.Or(err, logreader.ErrNotFound)
	}
	line := make([]byte, at.Length)
	if n, err := cmp.Or[io.ReaderAt](x.text, &x.copies).ReadAt(line, at.Offset); n < len(line) {
		return logreader.Entry{}, err
	}
	r, _, _, err := readRecord(bytes.TrimSpace(line))
	if err != nil || r.Sequence != sequence {
		return logreader.Entry{}, fmt.Errorf("the bundle changed while it was read, at log sequence %d; try again", sequence)
	}
	return r.entry(), nil
}

func (x *index) close() error { return errors.Join(x.copies.Close(), x.places.Close()) }
