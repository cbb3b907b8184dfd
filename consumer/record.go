package consumer

import (
	"encoding/binary"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// record is a review's value in the bucket. It holds no bodies, only where they
// are in the log, so that the largest review still fits one message.
type record struct {
	Format  int               `json:"format"`
	Summary aggregate.Summary `json:"summary"`
	// Gaps are the differences between the review's log sequences, as varints.
	Gaps []byte `json:"gaps"`

	revision uint64
}

func newRecord(review *aggregate.Review) record {
	r := record{Format: storeFormat, Summary: review.Summary()}
	last := uint64(0)
	for _, sequence := range review.Sequences() {
		r.Gaps, last = binary.AppendUvarint(r.Gaps, sequence-last), sequence
	}
	return r
}

func readRecord(entry logreader.Entry) (record, error) {
	r := record{revision: entry.Sequence}
	err := readValue(entry, &r, &r.Format)
	return r, err
}

// sequences returns the review's log sequences up to and including through.
func (r record) sequences(through uint64) (sequences []uint64) {
	for gaps, last := r.Gaps, uint64(0); ; {
		gap, size := binary.Uvarint(gaps)
		if size <= 0 || last+gap > through {
			return sequences
		}
		gaps, last = gaps[size:], last+gap
		sequences = append(sequences, last)
	}
}

// checkpoint is a partition's value in the bucket.
type checkpoint struct {
	Format int `json:"format"`
	// Position is the log sequence up to which every output and record is stored.
	Position uint64 `json:"position"`
	// Rulebook is the log sequence of the settings in force there.
	Rulebook uint64 `json:"rulebook"`
	// Floor is a bucket revision below which no unfinished review has its record,
	// so that a new owner need not read the partition's whole history.
	Floor uint64 `json:"floor"`
	// Removal names the latest that retention was allowed to start.
	Removal string `json:"removal,omitempty"`
}

func readCheckpoint(entry logreader.Entry) (checkpoint, error) {
	var c checkpoint
	err := readValue(entry, &c, &c.Format)
	return c, err
}

func readValue(entry logreader.Entry, into any, format *int) error {
	err := json.Unmarshal(entry.Body, into)
	if newer := checkFormat(entry.Subject, *format); newer != nil {
		return newer
	}
	if err != nil {
		return fmt.Errorf("%s is damaged; delete the whole bucket, and gavel rebuilds it from the log: %w", entry.Subject, err)
	}
	return nil
}
