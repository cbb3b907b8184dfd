package aggregate

import (
	"errors"
	"fmt"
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
		earlier, _ := in.earlierKey()
		if err := scratch.reapply(in, earlier == key); err != nil {
			return nil, err
		}
	}
	review := scratch.reviews[key]
	if review != nil {
		l.reviews[key] = review
	}
	return review, nil
}

// reapply applies an input during a restore. With retireOnly, an input that opens
// a later attempt only retires the earlier one, and opens nothing.
func (l *Ledger) reapply(in *Input, retireOnly bool) error {
	key, supersedes := in.earlierKey()
	earlier := l.reviews[key]
	if !retireOnly || !supersedes || earlier == nil || key == in.Key {
		_, err := l.Apply(in)
		return err
	}
	// The later attempt was accepted when it was first applied. Checking it again may need entries that the earlier one's record does not list.
	retiring := step{in: in, ledger: l, review: earlier}
	retiring.retire()
	return nil
}

// Adopt puts a rebuilt review in memory. It must come from a Restoration to which only that review was added.
func (l *Ledger) Adopt(review *Review) { l.reviews[review.key] = review }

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
	l.takeErasedCounts(b)
	l.batches[key] = b
	return b, nil
}
