package aggregate

import (
	"errors"
	"fmt"

	"github.com/gavel/gavel/events"
)

// Ledger is the state of one ordered part of the log: the settings in force and
// the reviews in memory. It is not safe for concurrent use.
//
// A review or a batch that is not in memory counts as one that has never been opened. So before Apply, a
// driver must restore the reviews in Input.Keys and the batch in Input.Batch, if it has forgotten them.
// It may forget any review, but only a batch that has finished. It is for drivers, not for users.
type Ledger struct {
	engine       *Engine
	rulebook     *Rulebook
	rulebookFrom uint64
	reviews      map[Key]*Review
	batches      map[Key]*Batch
	usage        map[string]Usage // by pipeline
	erasures     erasures
	// restoring says that the inputs come from a review's record, so the input that opens it was accepted before.
	restoring bool
}

// Result is what one input did. It is for drivers, not for users, except in tests with a Script.
type Result struct {
	// Receipt has no Effect for a worker's own record.
	Receipt events.Receipt
	// Changed are the reviews whose Sequences have grown.
	Changed []*Review
	// Batches are those whose State has changed.
	Batches []*Batch
	// Outputs must be stored before the input counts as processed. Applying the
	// same inputs again gives the same outputs under the same ids.
	Outputs []Output
}

// Ledger returns an empty ledger.
func (e *Engine) Ledger() *Ledger {
	return &Ledger{engine: e, rulebook: &Rulebook{}, reviews: map[Key]*Review{}, batches: map[Key]*Batch{}, usage: map[string]Usage{}}
}

// Keys returns the reviews that applying the input may read or change.
func (in *Input) Keys() []Key {
	if in.Key.Review == "" {
		return nil
	}
	if earlier, ok := in.earlierKey(); ok {
		return []Key{in.Key, earlier}
	}
	return []Key{in.Key}
}

// Apply is the one step of the core. Inputs must come in log order. A bad event
// is a refusal in the result; an error means that this program cannot read the log.
func (l *Ledger) Apply(in *Input) (Result, error) {
	if in.fatal != nil {
		return Result{}, fmt.Errorf("log sequence %d: %w", in.Sequence, in.fatal)
	}
	if in.rulebook != nil {
		// Ignore a rulebook with earlier rules, so that neither an older worker nor a stray message can weaken a gate.
		if in.rulebook.RulesVersion() >= l.rulebook.RulesVersion() {
			l.rulebook = in.rulebook
			l.rulebookFrom = in.Sequence
		}
		return Result{}, nil
	}
	if l.Tombstone(in.Key) != nil {
		return l.refuseErased(in), nil
	}
	s := step{in: in.under(l.rulesFor(in)), ledger: l, review: l.reviews[in.Key]}
	err := s.guard(s.run)
	if errors.Is(err, ErrUnsupported) {
		return Result{}, fmt.Errorf("log sequence %d: %w", in.Sequence, err)
	}
	s.finish(err)
	return s.result, nil
}

// rulesFor returns the rules of the input's review. One that is not open yet gets its batch's rules, or those in force.
func (l *Ledger) rulesFor(in *Input) *ruleset {
	if review := l.reviews[in.Key]; review != nil {
		return review.core
	}
	if batch := l.batchAt(in, in.Batch); batch != nil {
		return batch.rulebook.core()
	}
	return l.rulebook.core()
}

// Review returns a review that is in memory, or nil.
func (l *Ledger) Review(key Key) *Review { return l.reviews[key] }

// Rulebook returns the rulebook in force. Its maps must not be changed.
func (l *Ledger) Rulebook() Rulebook { return *l.rulebook }

// RulebookSequence is the log sequence of the rulebook in force, or 0 before the first.
func (l *Ledger) RulebookSequence() uint64 { return l.rulebookFrom }

// Forget drops a review from memory.
func (l *Ledger) Forget(key Key) { delete(l.reviews, key) }

// Batch returns a batch that is in memory, or nil. The key's Review is the batch's id.
func (l *Ledger) Batch(key Key) *Batch { return l.batches[key] }

// ForgetBatch drops a finished batch from memory.
func (l *Ledger) ForgetBatch(key Key) { delete(l.batches, key) }
