package audit

import (
	"crypto/sha256"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// expected is an output that the replay produced, and that should therefore be stored.
type expected struct {
	Subject, ID string
	Partition   int
	Cause       uint64
	// Whole is a hash of its type, id, subject and data.
	Whole [sha256.Size]byte
	// Lean is the data without its prose. With Type and Review it gives the figures, which are computed only if the hash Whole does not match.
	Type, Review string
	Lean         []byte `json:",omitempty"`
	Large        bool   `json:",omitzero"`
	At           time.Time
	Seen         bool `json:",omitzero"`
}

// figures returns nil if no output is expected, or it is a decision that has been seen before.
func (e *expected) figures(engine *aggregate.Engine) ([]byte, error) {
	if e == nil || e.Lean == nil {
		return nil, nil
	}
	return figuresIn(engine, events.Event{ID: e.ID, Type: e.Type, Subject: e.Review, Data: e.Lean})
}

// outputKey returns an output's key in the table of expected ones. A review has one decision but may have many notices, so theirs include the id.
func outputKey(subject, id string) string {
	if addressOf(subject).kind == decisionKind {
		return subject
	}
	return subject + " " + id
}

func (r *replay) expect(output aggregate.Output, partition int, cause uint64) error {
	subject := output.Subject(r.about.Prefix)
	to := addressOf(subject)
	if !to.audited() || !r.names(to.Key) {
		return nil
	}
	lean, err := leanEvent(output)
	if err != nil {
		return err
	}
	event, err := output.Event()
	if err != nil {
		return err
	}
	e := expected{
		Subject: subject, ID: output.ID, Partition: partition, Cause: cause, At: output.Time,
		Whole: hashOf(event), Type: lean.Type, Review: lean.Subject, Lean: lean.Data, Large: len(event.Data) > smallestLimit,
	}
	r.mu.Lock()
	r.unseen++
	r.mu.Unlock()
	return r.expected.Put(outputKey(subject, output.ID), &e)
}

func hashOf(event events.Event) (sum [sha256.Size]byte) {
	hash := sha256.New()
	hash.Write([]byte(event.Type + "\n" + event.ID + "\n" + strconv.Quote(event.Subject)))
	hash.Write(event.Data)
	hash.Sum(sum[:0])
	return sum
}

// stored is an output as a stream has it.
type stored struct {
	logreader.Entry
	address
	event events.Event
	whole [sha256.Size]byte
	// figures are computed only if the output differs from the expected one.
	figures []byte
	// unreadable says why it has no figures.
	unreadable error
	// untrusted says why its signature does not count.
	untrusted error
	signed    bool
}

func (r *replay) readStored(entry logreader.Entry) *stored {
	s := &stored{Entry: entry, address: addressOf(entry.Subject)}
	if !r.names(s.Key) {
		return s
	}
	r.verify(s)
	s.unreadable = s.event.UnmarshalJSON(entry.Body)
	if s.unreadable == nil {
		s.whole = hashOf(s.event)
	}
	return s
}

func diagnoseNotice(s *stored, e *expected, figures []byte) ([]Problem, error) {
	if e == nil || s.unreadable != nil {
		return []Problem{problemf(ForgedNotice, "%s is stored at sequence %d, but nothing in the log calls for it.", s.name(), s.Sequence)}, nil //nolint:nilerr // it is a finding, not a failure
	}
	found, err := differences(s.figures, figures, e.Large && s.truncated())
	if err != nil || len(found) == 0 {
		return nil, err
	}
	p := problemf(AlteredNotice, "%s is not the one that the log gives.", s.name())
	p.Differences = found
	return []Problem{p}, nil
}

// truncated reports whether the output says that it was cut.
func (s *stored) truncated() bool {
	var data struct {
		Truncated bool `json:"truncated"`
	}
	return json.Unmarshal(s.event.Data, &data, tolerant) == nil && data.Truncated
}

// smallestLimit is the lowest size limit that a worker can apply to an output. Smaller outputs are never truncated.
const smallestLimit = 56 << 10
