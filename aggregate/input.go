package aggregate

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Key names a review.
type Key struct {
	Pipeline string `json:"pipeline"`
	Review   string `json:"review"`
}

// Entry is one message of the log, as the server stored it. It is for drivers, not for users.
type Entry struct {
	Sequence uint64
	Time     time.Time
	// Subject is PREFIX.log.PARTITION.PIPELINE.SENDER for an event.
	Subject string
	Header  map[string][]string
	Body    []byte
}

// Input is a parsed entry. It is immutable. It is for drivers, not for users.
type Input struct {
	Sequence uint64
	Time     time.Time
	// Key's Review is empty if the entry names no review.
	Key Key
	// Batch is the id of the batch that the entry is about, or that it asks for its review to join.
	Batch  string
	Sender string
	// Event holds whichever attributes could be read. Its data is in Data.
	Event events.Event
	// Data is nil for a worker's own record, and for an event that no review could accept.
	Data events.Data

	// entry is kept so that it can be read again under a review's earlier rules.
	entry Entry
	hash  [sha256.Size]byte
	// supersedes is the id of the attempt that an opened event would replace.
	supersedes string
	// refusal is set if no review could accept the event. fatal is set if this program cannot read the log.
	refusal, fatal error
	tick           *Tick
	rulebook       *Rulebook
}

// Read parses an entry under the latest rules. It cannot fail: Ledger.Apply reports what was wrong.
// The input keeps the entry's header and body, so they must not be changed afterwards.
func Read(entry Entry) *Input {
	in := latestRules.read(entry)
	if in.refusal == nil {
		return in
	}
	// Earlier rules may accept the event, so the driver must restore whatever it names under them.
	for _, earlier := range earlierRules {
		old := earlier.read(entry)
		in.Batch = cmp.Or(in.Batch, old.Batch)
		in.supersedes = cmp.Or(in.supersedes, old.supersedes)
	}
	return in
}

// under returns the input as parsed by the given version of the rules.
func (in *Input) under(rules *ruleset) *Input {
	if rules == latestRules || in.tick != nil {
		return in
	}
	return rules.read(in.entry)
}

func (rs *ruleset) read(entry Entry) *Input {
	in := &Input{Sequence: entry.Sequence, Time: entry.Time.UTC(), entry: entry}
	_, rest, _ := strings.Cut(entry.Subject, ".")
	kind, rest, _ := strings.Cut(rest, ".")
	partitioned := kind == "log"
	if partitioned {
		_, rest, _ = strings.Cut(rest, ".")
	}
	pipeline, sender, isEvent := strings.Cut(rest, ".")
	if !isEvent {
		in.fatal = in.readControl(rest, entry.Body)
		return in
	}
	in.hash = hashEntry(entry)
	in.Key.Pipeline = pipeline
	in.Sender = strings.TrimSpace(events.Unescape(sender))
	var data events.Data
	in.Event, data, in.refusal = rs.decode(entry.Header, entry.Body)
	if err := checkSubject(partitioned, pipeline, in.Sender); err != nil {
		in.refusal = err
	} else if len(in.Event.Subject) <= events.MaxNameBytes {
		in.Key.Review = in.Event.Subject
	}
	if in.Event.Type == events.TypeBatchOpened || in.Event.Type == events.TypeBatchSealed {
		in.Batch = in.Key.Review
		in.Key.Review = ""
	}
	if in.refusal == nil {
		in.refusal = in.checkSender(rs, data, sender)
	}
	if in.refusal == nil {
		in.setData(data)
	}
	in.Event.Data = nil
	return in
}

// setData keeps an event's data, and notes the batch and the earlier attempt that it names.
func (in *Input) setData(data events.Data) {
	in.Data = data
	switch data := data.(type) {
	case *events.Verdict:
		in.Batch = data.Batch
	case *events.Opened:
		in.Batch = data.Batch
		in.supersedes = data.Supersedes
	}
}

// IsRulebook reports whether the input is a Rulebook record. Applying it has no effect if later rules are in force.
func (in *Input) IsRulebook() bool { return in.rulebook != nil }

func checkSubject(partitioned bool, pipeline, sender string) error {
	if !partitioned {
		return events.WrongSubject.Errorf("the subject has a literal * or >; publish to one pipeline as one sender")
	}
	if len(pipeline) > events.MaxNameBytes {
		return events.CheckName("the subject's pipeline", pipeline)
	}
	if err := events.CheckPipeline(pipeline); err != nil {
		return events.WrongSubject.Errorf("the subject's %v", err)
	}
	return events.CheckName("the subject's sender", sender)
}

// checkSender refuses data that its sender may not send. The sender is part of the subject, which NATS permissions can restrict.
func (in *Input) checkSender(rules *ruleset, data events.Data, token string) error {
	sender := events.Fold(in.Sender)
	switch data := data.(type) {
	case *events.Verdict:
		if data.Judge != "" && events.Fold(data.Judge) != sender {
			return events.WrongSubject.Errorf("judge is %.200q but the subject's sender is %q; publish a verdict under its judge's name", data.Judge, in.Sender)
		}
		if err := events.CheckJudge(sender); err != nil {
			return events.WrongSubject.Errorf("the subject's sender: %v", err)
		}
	case *events.Override:
		return in.checkAuthority(token, data.By)
	case *events.Dismissal:
		return in.checkAuthority(token, data.By)
	case *events.Answer:
		if !rules.isRole(events.Role(sender)) {
			return events.WrongSubject.Errorf("the subject's sender is %q; publish an answer under the role that was asked", in.Sender)
		}
	default:
		if sender != events.SenderPipeline {
			return events.WrongSubject.Errorf("the subject's sender is %q; publish %s under the sender %q", in.Sender, in.Event.Type, events.SenderPipeline)
		}
	}
	return nil
}

// checkAuthority checks the sender of an override or a dismissal. It also checks token, which is the sender before unescaping.
// Otherwise someone who is denied "authority.>" could get past that permission by writing a letter or the dot as %XX.
func (in *Input) checkAuthority(token, by string) error {
	name := events.AuthorityName(in.Sender)
	if events.AuthorityName(token) == "" || name == "" {
		return events.WrongSubject.Errorf("the subject's sender is %q; publish %s under the sender %s", in.Sender, in.Event.Type, events.AuthoritySender("NAME"))
	}
	if by != "" && events.Fold(by) != events.Fold(name) {
		return events.WrongSubject.Errorf("by is %q but the subject names %q; publish under your own name", by, name)
	}
	return nil
}

// hashEntry hashes all that the server stored. Each part is prefixed with its length, so that no two entries give the same bytes.
func hashEntry(entry Entry) (sum [sha256.Size]byte) {
	head := make([]byte, 0, 256)
	text := func(s string) { head = append(binary.BigEndian.AppendUint64(head, uint64(len(s))), s...) }
	head = binary.BigEndian.AppendUint64(head, entry.Sequence)
	head = binary.BigEndian.AppendUint64(head, uint64(entry.Time.UnixNano()))
	text(entry.Subject)
	for _, name := range lists.SortedKeys(entry.Header) {
		for _, value := range entry.Header[name] {
			head = append(head, 1)
			text(name)
			text(value)
		}
	}
	hash := sha256.New()
	hash.Write(append(head, 0))
	hash.Write(entry.Body)
	hash.Sum(sum[:0])
	return sum
}
