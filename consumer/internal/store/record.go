package store

import (
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Record is a review's value in the bucket. It holds the log sequences of the review's events, not the events
// themselves, so that even the largest review fits in one message.
type Record struct {
	Format  int               `json:"format"`
	Summary aggregate.Summary `json:"summary"`
	// Gaps encodes the review's log sequences. Each is stored as a varint of its difference from the one before.
	Gaps []byte `json:"gaps"`

	Revision uint64 `json:"-"`
}

// NewRecord returns the record of a review as it stands.
func NewRecord(review *aggregate.Review) Record {
	r := Record{Format: Format, Summary: review.Summary()}
	last := uint64(0)
	for _, sequence := range review.Sequences() {
		r.Gaps = binary.AppendUvarint(r.Gaps, sequence-last)
		last = sequence
	}
	return r
}

// ReadRecord parses an entry of the bucket.
func ReadRecord(entry logreader.Entry) (Record, error) {
	r := Record{Revision: entry.Sequence}
	err := readValue(entry, &r, &r.Format, Format)
	return r, err
}

// Sequences returns the review's log sequences up to and including through.
func (r Record) Sequences(through uint64) []uint64 { return slices.Collect(r.Each(through)) }

// Each yields what Sequences returns.
func (r Record) Each(through uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		last := uint64(0)
		for gaps := r.Gaps; ; {
			gap, size := binary.Uvarint(gaps)
			last += gap
			if size <= 0 || last > through || !yield(last) {
				return
			}
			gaps = gaps[size:]
		}
	}
}

// usageFormat is the format of a checkpoint that has Usage. The first release stops at this format, instead of rewriting the checkpoint without Usage.
const usageFormat = 2

// Checkpoint is a partition's value in the bucket.
type Checkpoint struct {
	Format int `json:"format"`
	// Position is the log sequence up to which every output and record is stored.
	Position uint64 `json:"position"`
	// Rulebook is the log sequence of the settings in force at Position.
	Rulebook uint64 `json:"rulebook"`
	// Floor is a bucket revision below which no unfinished review has its record,
	// so that a new owner need not read the partition's whole history.
	Floor uint64 `json:"floor"`
	// Removal names the latest removal that retention was allowed to start.
	Removal string `json:"removal,omitempty"`
	// Usage is how much of their limits the pipelines had used at Position.
	Usage map[string]aggregate.Usage `json:"usage,omitempty"`

	Revision uint64 `json:"-"`
}

// BatchRecord is a batch's value in the bucket. It is a snapshot, so unlike a review's record it cannot be rebuilt for
// an earlier position. Instead, the core skips the entries that the snapshot has already counted.
type BatchRecord struct {
	Format int                  `json:"format"`
	State  aggregate.BatchState `json:"state"`

	Revision uint64 `json:"-"`
}

// ReadBatchRecord parses an entry of the bucket.
func ReadBatchRecord(entry logreader.Entry) (BatchRecord, error) {
	r := BatchRecord{Revision: entry.Sequence}
	err := readValue(entry, &r, &r.Format, Format)
	return r, err
}

// Key names the batch.
func (r BatchRecord) Key() aggregate.Key {
	return aggregate.Key{Pipeline: r.State.Progress.Pipeline, Review: r.State.Progress.Batch}
}

func readValue(entry logreader.Entry, into any, format *int, latest int) error {
	err := json.Unmarshal(entry.Body, into)
	if newer := checkFormat(entry.Subject, *format, latest); newer != nil {
		return newer
	}
	if err != nil {
		return fmt.Errorf("%s is damaged; delete the whole bucket, and gavel rebuilds it from the log: %w", entry.Subject, err)
	}
	return nil
}
