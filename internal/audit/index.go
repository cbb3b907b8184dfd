package audit

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/gavel/gavel/internal/audit/scratch"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// A place is an entry's sequence, and its line's offset and length.
const placeBytes = 24

// index finds a bundle's log entries again by their sequences.
type index struct {
	// text is the bundle, or nil if the lines go to copies.
	text           io.ReaderAt
	copies, places scratch.File
	last           uint64
}

// add takes sequences in ascending order.
func (x *index) add(sequence uint64, offset int64, line []byte) (err error) {
	if x.text == nil {
		if offset, err = x.copies.Append(line); err != nil {
			return err
		}
	}
	var place [placeBytes]byte
	for i, field := range [...]uint64{sequence, uint64(offset), uint64(len(line))} {
		binary.BigEndian.PutUint64(place[8*i:], field)
	}
	x.last = sequence
	_, err = x.places.Append(place[:])
	return err
}

func (x *index) get(sequence uint64) (_ logreader.Entry, err error) {
	var place [placeBytes]byte
	_, found := sort.Find(int(x.places.Size()/placeBytes), func(i int) int {
		if _, bad := x.places.ReadAt(place[:], int64(i)*placeBytes); bad != nil {
			err = bad
		}
		return bytes.Compare(binary.BigEndian.AppendUint64(nil, sequence), place[:8])
	})
	if err != nil || !found {
		return logreader.Entry{}, cmp.Or(err, logreader.ErrNotFound)
	}
	// Find's last look was at the match.
	text := x.text
	if text == nil {
		text = &x.copies
	}
	line := make([]byte, binary.BigEndian.Uint64(place[16:]))
	if n, err := text.ReadAt(line, int64(binary.BigEndian.Uint64(place[8:]))); n < len(line) {
		return logreader.Entry{}, err
	}
	r, _, _, err := readRecord(bytes.TrimSpace(line))
	if err != nil || r.Sequence != sequence {
		return logreader.Entry{}, fmt.Errorf("the bundle changed while it was read, at log sequence %d; try again", sequence)
	}
	return r.entry(), nil
}

func (x *index) close() error { return errors.Join(x.copies.Close(), x.places.Close()) }
