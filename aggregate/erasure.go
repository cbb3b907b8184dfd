package aggregate

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Tombstone is the log's lasting record of one erasure. It is for drivers, not for users.
//
// The deleted entries came before the tombstone in the log, so it cannot be applied in log order. A driver gives every
// tombstone to Ledger.Erase first, and then applies the entries that are left.
type Tombstone struct {
	Pipeline string `json:"pipeline"`
	// Reviews lists the review that the request named, and then its other attempts.
	Reviews []string  `json:"reviews"`
	By      string    `json:"by"`
	Reason  string    `json:"reason"`
	At      time.Time `json:"at"`
	// Through is the last log sequence that had been applied.
	Through uint64 `json:"through"`
	// Decisions is how many of the reviews had a decision.
	Decisions int `json:"decisions"`
	// Batches are snapshots of the batches that the reviews were in, because their counts can no longer be rebuilt from the log.
	Batches []BatchState `json:"batches,omitempty"`
	// Usage is how much of the pipeline's limits the reviews used. Without it, a replay would accept events that the limits had refused.
	Usage []UsageChange `json:"usage,omitempty"`

	// Sequence is its own place in the log.
	Sequence uint64 `json:"-"`
}

// Body returns the record as the log holds it.
func (t *Tombstone) Body() ([]byte, error) { return sealRecord(t) }

// ReadTombstone returns the tombstone that an entry holds, or nil if it holds none.
func ReadTombstone(entry Entry) *Tombstone {
	t := &Tombstone{Sequence: entry.Sequence}
	if err := openRecord(entry.Body, t); err != nil || len(t.Reviews) == 0 {
		return nil
	}
	return t
}

// Keys names the erased reviews.
func (t *Tombstone) Keys() []Key {
	return lists.Map(t.Reviews, func(review string) Key { return Key{t.Pipeline, review} })
}

// Erased returns the data of the notice that one of the reviews is erased.
func (t *Tombstone) Erased(review string) *events.Erased {
	erased := &events.Erased{By: t.By, Reason: t.Reason}
	erased.Amendment = events.Amendment{Pipeline: t.Pipeline, Review: review, Title: review, Sequence: t.Sequence, At: t.At}
	if review != t.Reviews[0] {
		erased.With = t.Reviews[0]
	}
	return erased
}

// Notice returns the output that announces the erasure of Reviews[i].
func (t *Tombstone) Notice(i int) Output {
	id := fmt.Sprintf("%x-%d-%d-erased", t.At.UnixNano(), t.Sequence, i)
	return Output{ID: id, Key: Key{t.Pipeline, t.Reviews[i]}, Time: t.At, Data: t.Erased(t.Reviews[i])}
}

// erasures is what a ledger knows from tombstones. Apply only reads it, and its maps are nil until the first call of Erase.
type erasures struct {
	reviews map[Key]*Tombstone
	// batches has each batch's counts as of its latest tombstone.
	batches map[Key]BatchState
	// usage has the changes that erased reviews made to each pipeline's Usage, in log order.
	usage map[string][]UsageChange
}

// Erase forgets a tombstone's reviews, and refuses their ids from now on. It returns the batches in memory that it has changed.
func (l *Ledger) Erase(t *Tombstone) (changed []*Batch) {
	if l.erasures.reviews == nil {
		l.erasures = erasures{reviews: map[Key]*Tombstone{}, batches: map[Key]BatchState{}, usage: map[string][]UsageChange{}}
	}
	if l.Tombstone(t.Keys()[0]) == nil {
		for _, change := range t.Usage {
			changes := l.erasures.usage[t.Pipeline]
			l.erasures.usage[t.Pipeline] = slices.Insert(changes, countThrough(changes, change.Sequence), change)
		}
	}
	for _, key := range t.Keys() {
		l.erasures.reviews[key] = t
		l.Forget(key)
	}
	for _, state := range t.Batches {
		key := Key{t.Pipeline, state.Progress.Batch}
		l.erasures.batches[key] = state
		if b := l.batches[key]; b != nil {
			l.takeErasedCounts(b)
			changed = append(changed, b)
		}
	}
	return changed
}

// Tombstone returns the tombstone of an erased review, or nil.
func (l *Ledger) Tombstone(key Key) *Tombstone { return l.erasures.reviews[key] }

// BatchesAfterErasing returns the Batches for the tombstone of these reviews. Their batches must be in memory.
//
// A decided review stays in the counts, so that erasing a failure never makes a batch pass.
// An undecided one counts as decided with no gate, so that its batch can still end.
func (l *Ledger) BatchesAfterErasing(reviews []Summary) (states []BatchState) {
	for _, review := range reviews {
		b := l.batches[Key{review.Pipeline, review.Batch}]
		if b == nil {
			continue
		}
		i := slices.IndexFunc(states, func(s BatchState) bool { return s.Progress.Batch == review.Batch })
		if i < 0 {
			i = len(states)
			states = append(states, b.State())
			states[i].Progress.Title = "" // A tombstone is kept for ever, and the batch's title must not be.
		}
		if review.DecidedAt.IsZero() {
			states[i].decided(&events.Decision{Outcome: events.OutcomeErased, Gate: events.GateNone})
		}
	}
	return states
}

// HasUsage reports whether any review of a pipeline has opened under limits.
func (l *Ledger) HasUsage(pipeline string) bool {
	_, counted := l.usage[pipeline]
	return counted
}

// UsageOfErased returns the Usage for a tombstone. If HasUsage is true for the pipeline, the reviews must be in memory.
// An undecided review stops counting as open when it is erased.
func (l *Ledger) UsageOfErased(t *Tombstone) (changes []UsageChange) {
	for _, key := range t.Keys() {
		review := l.reviews[key]
		if review == nil || !review.limited() {
			continue
		}
		changes = append(changes, review.usageChanges...)
		if review.decision == nil {
			changes = append(changes, UsageChange{Sequence: t.Through + 1})
		}
	}
	return changes
}

// erasedUsage returns the changes that erased reviews made at sequences from after+1 to through. A driver that applied
// the reviews' own entries before the erasure is already past those sequences, so it does not count them twice.
func (l *Ledger) erasedUsage(pipeline string, after, through uint64) []UsageChange {
	changes := l.erasures.usage[pipeline]
	changes = changes[:countThrough(changes, through)]
	return changes[countThrough(changes, after):]
}

// countThrough returns how many of the ordered changes are at or before a sequence.
func countThrough(changes []UsageChange, sequence uint64) int {
	return sort.Search(len(changes), func(i int) bool { return changes[i].Sequence > sequence })
}

// takeErasedCounts gives a batch the counts from its latest tombstone, unless its own are later.
func (l *Ledger) takeErasedCounts(b *Batch) {
	// After retention, a new batch may reuse the id. Its Sequences differ, so it does not get the old batch's counts.
	state, found := l.erasures.batches[b.Key()]
	if !found || state.Through < b.state.Through || !slices.Equal(state.Sequences, b.state.Sequences) {
		return
	}
	state.Progress.Title = b.state.Progress.Title
	b.state = state.clone()
	b.restored = state.Through
}

// refuseErased answers an input that names an erased review. It changes nothing, so a driver may delete the entry.
func (l *Ledger) refuseErased(in *Input) Result {
	if in.tick != nil {
		return Result{}
	}
	s := step{in: in, ledger: l}
	s.finish(events.Gone.Errorf("the review was erased, and its id cannot be used again; give a new review a new id"))
	return s.result
}
