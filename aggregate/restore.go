package aggregate

import (
	"errors"
	"fmt"
	"slices"
)

// ErrBadRecord means that a review's record names log entries that do not give that review.
// Going on would lose votes that were accepted, so a driver must stop.
var ErrBadRecord = errors.New("the record does not agree with the log; delete the review bucket, and the workers will rebuild it from the log")

// Restore brings a review back into memory from the inputs at its Sequences. A
// prefix of them gives the review as it then stood, which is nil before it opened.
// Inputs that have no effect on the review are passed over.
func (l *Ledger) Restore(key Key, inputs []*Input) (*Review, error) {
	scratch := l.engine.Ledger()
	scratch.restoring = true
	for _, in := range inputs {
		review := scratch.reviews[key]
		earlier, supersedes := in.earlierKey()
		if review != nil && supersedes && earlier == key && in.Key != key {
			// The later attempt was accepted. It is not checked again, because that may take entries that this review lacks.
			retiring := step{in: in, ledger: scratch, core: review.core, review: review}
			retiring.retire()
			continue
		}
		if _, err := scratch.Apply(in); err != nil {
			return nil, err
		}
	}
	review := scratch.reviews[key]
	if review != nil {
		l.reviews[key] = review
	}
	return review, nil
}

// RestoreRecord is Restore for the inputs that a stored record names, or a prefix of
// them. It returns ErrBadRecord if the review that they give does not rest on every one.
func (l *Ledger) RestoreRecord(key Key, inputs []*Input) (*Review, error) {
	review, err := l.Restore(key, inputs)
	if err != nil {
		return nil, err
	}
	var used []uint64
	if review != nil {
		used = review.Sequences()
	}
	for _, in := range inputs {
		_, isUsed := slices.BinarySearch(used, in.Sequence)
		// A prefix may end among the entries that come before the review's own, such as its rulebook.
		if isUsed || review == nil && in.Key != key {
			continue
		}
		l.Forget(key)
		return nil, fmt.Errorf("the review %q in the pipeline %s has lost log sequence %d: %w", key.Review, key.Pipeline, in.Sequence, ErrBadRecord)
	}
	return review, nil
}

// RestoreBatch brings a batch back from a snapshot and the inputs at its Sequences. The
// snapshot may be ahead of the ledger: inputs that it has counted are not counted again.
func (l *Ledger) RestoreBatch(state BatchState, inputs []*Input) (*Batch, error) {
	scratch := l.engine.Ledger()
	for _, in := range inputs {
		if _, err := scratch.Apply(in); err != nil {
			return nil, err
		}
	}
	key := Key{state.Progress.Pipeline, state.Progress.Batch}
	b := scratch.batches[key]
	if b == nil {
		return nil, fmt.Errorf("the log entries %v do not open the batch %q: %w", state.Sequences, key.Review, ErrBadRecord)
	}
	b.state = state
	b.restored = state.Through
	l.batches[key] = b
	return b, nil
}
