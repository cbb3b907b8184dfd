package aggregate

import (
	"fmt"
	"iter"
	"maps"
	"slices"
)

// Restoration rebuilds reviews of one pipeline from their records, one input at a time. So a driver need not hold
// the inputs in memory, and the entries that a chain of attempts shares are applied once for all of them.
//
// Add each record, and then Apply the input at each of the Sequences, in order. It is for drivers, not for users.
type Restoration struct {
	scratch *Ledger
	// records has the sequences of the reviews that are not rebuilt yet.
	records map[Key]iter.Seq[uint64]
	// named counts the records that list each sequence. endsAt has, for each sequence, the records whose list ends with it.
	named  map[uint64]int
	endsAt map[uint64][]Key
	// first has the sequence of the first input for each review that is not rebuilt yet.
	first map[Key]uint64
}

// Restoration returns a restoration that has no records yet.
func (e *Engine) Restoration() *Restoration {
	scratch := e.Ledger()
	scratch.restoring = true
	return &Restoration{
		scratch: scratch, records: map[Key]iter.Seq[uint64]{},
		named: map[uint64]int{}, endsAt: map[uint64][]Key{}, first: map[Key]uint64{},
	}
}

// Add asks for a review to be rebuilt. The sequences are its Review.Sequences or a prefix of them, and may be iterated
// several times. A second record for one key is ignored.
func (r *Restoration) Add(key Key, sequences iter.Seq[uint64]) {
	if r.records[key] != nil {
		return
	}
	r.records[key] = sequences
	var last uint64
	for sequence := range sequences {
		r.named[sequence]++
		last = sequence
	}
	r.endsAt[last] = append(r.endsAt[last], key)
}

// Sequences returns every sequence that a record names, in order.
func (r *Restoration) Sequences() []uint64 { return slices.Sorted(maps.Keys(r.named)) }

// Apply returns the reviews whose records end at this input. A record that ends before its review opens gives no
// review. It returns ErrBadRecord if a record lists an entry that had no effect on its review.
//
// If the restoration also has a later attempt, the next call may change a review that this one has returned.
func (r *Restoration) Apply(in *Input) ([]*Review, error) {
	if r.records[in.Key] != nil && r.first[in.Key] == 0 {
		r.first[in.Key] = in.Sequence
	}
	earlier, supersedes := in.earlierKey()
	// If only the earlier attempt's record lists this input, the later attempt is not being rebuilt. So only retire the earlier one.
	alone := supersedes && r.named[in.Sequence] == 1 && r.names(earlier, in.Sequence)
	if err := r.scratch.reapply(in, alone); err != nil {
		return nil, err
	}
	var rebuilt []*Review
	for _, key := range r.endsAt[in.Sequence] {
		review := r.scratch.reviews[key]
		if lost := r.lost(key, review); lost != 0 {
			return nil, fmt.Errorf("the review %q in the pipeline %s has lost log sequence %d: %w", key.Review, key.Pipeline, lost, ErrBadRecord)
		}
		delete(r.records, key)
		delete(r.first, key)
		if review == nil {
			continue
		}
		rebuilt = append(rebuilt, review)
		// Keep the review in memory if another record lists this input: that may be a later attempt, which will inherit from it.
		if r.named[in.Sequence] == 1 || review.supersededBy != "" {
			r.scratch.Forget(key)
		}
	}
	if old := r.scratch.reviews[earlier]; old != nil && old.supersededBy != "" && r.records[earlier] == nil {
		r.scratch.Forget(earlier)
	}
	return rebuilt, nil
}

// names reports whether a review's record lists a sequence.
func (r *Restoration) names(key Key, sequence uint64) bool {
	if r.records[key] == nil {
		return false
	}
	for named := range r.records[key] {
		if named >= sequence {
			return named == sequence
		}
	}
	return false
}

// lost returns a sequence that the record names and the rebuilt review lacks, or 0.
func (r *Restoration) lost(key Key, review *Review) uint64 {
	if review == nil {
		// That is fine (0) if the record ends before the review's first own entry, as when it lists only the rulebook.
		return r.first[key]
	}
	used := review.Sequences()
	for sequence := range r.records[key] {
		for len(used) > 0 && used[0] < sequence {
			used = used[1:]
		}
		if len(used) == 0 || used[0] != sequence {
			return sequence
		}
	}
	return 0
}
