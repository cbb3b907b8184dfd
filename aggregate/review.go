package aggregate

import (
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/internal/rule"
	"github.com/gavel/gavel/events"
)

// Phase is how far a review has come.
type Phase string

// The phases, in order. Most reviews go straight from Open to Finished.
const (
	Open        Phase = "open"         // taking verdicts
	Consulting  Phase = "consulting"   // waiting for an answer before it decides
	FollowingUp Phase = "following_up" // decided, and waiting for answers
	Finished    Phase = "finished"
)

// Review is one review's state. It is never stored: Ledger.Restore rebuilds it from the log entries at its Sequences.
// It is for drivers, not for users, except in tests with a Script.
type Review struct {
	key      Key
	attempt  string // the prefix of each output's id
	title    string
	opened   *events.Opened
	openedAt time.Time
	// basis lists the other log entries that the review depends on: its rulebook, its batch's opening event, and those of earlier attempts.
	basis []uint64

	batch, revision string
	previous        []events.Point
	// previousEvidence is the sequences of the events that the earlier attempt was decided on.
	previousEvidence []uint64
	// unconfirmed are the previous findings that nobody raised again, in a review with no result. They cannot be called resolved.
	unconfirmed  []events.Point
	supersededBy string
	overrides    []*events.Overridden
	dismissed    []*events.Dismissed
	amendments   int

	core     *ruleset
	policy   Description
	settings events.Settings
	rules    Rules
	rule     *rule.Rule // the team's own, or nil
	limits   Limits
	itemised bool
	pending  []string
	// usageChanges are what it has done to its pipeline's Usage.
	usageChanges []UsageChange

	phase    Phase
	due      time.Time // zero while no timeout is running
	seats    []Seat
	stages   *stages // nil unless the judges are asked in stages
	trigger  events.Trigger
	decision *events.Decision
	label    events.Label
	// followUpGate is set when the follow-ups end with another gate than the decision's.
	followUpGate events.Gate

	dialogue       Dialogue // the consultation or the follow-up
	consultation   Consultation
	followUp       FollowUp
	request        *events.Request
	requests       int
	answers        []*events.Answer
	requestTimeout time.Duration

	senders  senders
	evidence evidence
	history  []Moment
	ignored  int // how many events in the history changed nothing
	size     int // see Size
	logBytes int // see LogBytes
}

// Moment is one entry in a review's history.
type Moment struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	// Type is the event's CloudEvents type, or "tick", which has no sender and no effect.
	Type   string        `json:"type"`
	Sender string        `json:"sender"`
	Effect events.Effect `json:"effect"`
	// Note is the verdict word, the label, or why the event was refused.
	Note string `json:"note"`
	// Data is set for an accepted answer, override or dismissal. It must not be changed.
	Data events.Data `json:"-"`
}

// Timer says when a review needs a Tick. The zero value is never. It is for drivers, not for users.
type Timer struct {
	Due time.Time `json:"due,omitzero"`
	// Unsent names a request that needs a Tick as soon as it is stored.
	Unsent string `json:"unsent,omitempty"`
}

// Key names the review.
func (r *Review) Key() Key { return r.key }

// Phase says how far the review has come.
func (r *Review) Phase() Phase { return r.phase }

// Timer says when the review needs a Tick.
func (r *Review) Timer() Timer {
	if r.request != nil && r.due.IsZero() {
		return Timer{Unsent: r.request.Request}
	}
	if r.stages != nil && r.phase == Open && r.due.IsZero() {
		return Timer{Unsent: r.stages.unsent}
	}
	return Timer{Due: r.due}
}

// Sequences are the log entries from which the review can be rebuilt, in order. The list
// only grows. It includes those of the attempts that the review supersedes.
func (r *Review) Sequences() []uint64 {
	sequences := slices.Clone(r.basis)
	for _, moment := range r.history {
		sequences = append(sequences, moment.Sequence)
	}
	slices.Sort(sequences)
	return slices.Compact(sequences)
}

func (r *Review) hearing() Hearing {
	seats := r.seats
	if r.stages != nil && r.stages.personAsked {
		seats = seats[:len(seats)-1]
	}
	return Hearing{Seats: seats, OpenedAt: r.openedAt, rules: r.core, review: r}
}

func (r *Review) end() {
	r.phase = Finished
	r.due = time.Time{}
	r.request = nil
	r.dialogue = nil
}

func (r *Review) remember(in *Input, effect events.Effect, note string) {
	moment := Moment{
		Sequence: in.Sequence, Time: in.Time, Type: clip(in.Event.Type, events.MaxNameBytes),
		Sender: in.Sender, Effect: effect, Note: note,
	}
	if in.tick != nil {
		moment.Type = TickToken
	}
	if note == "" {
		moment.Note = noteFor(in.Data)
	}
	switch in.Data.(type) {
	case *events.Answer, *events.Override, *events.Dismissal:
		if effect == events.Accepted {
			moment.Data = in.Data
		}
	}
	r.history = append(r.history, moment)
	r.logBytes += len(in.entry.Body)
	r.size += momentBytes + len(moment.Note)
	// A verdict's bytes are added when it takes its seat, and removed when it is replaced.
	if _, isVerdict := in.Data.(*events.Verdict); effect == events.Accepted && !isVerdict {
		r.size += len(in.entry.Body)
	}
}

func noteFor(data events.Data) string {
	switch data := data.(type) {
	case *events.Verdict:
		return data.Verdict
	case *events.Label:
		return data.Label
	case *events.Cancelled:
		return data.Reason
	case *events.Answer:
		return data.By
	case *events.Override:
		return string(data.Gate) + ": " + data.Reason
	case *events.Dismissal:
		return data.Finding.Title
	}
	return ""
}

// markReplaced marks a judge's accepted verdicts as replaced. It stops at one that is already marked.
func (r *Review) markReplaced(judge string) {
	for i := len(r.history) - 1; i >= 0; i-- {
		moment := &r.history[i]
		if !strings.EqualFold(moment.Sender, judge) {
			continue
		}
		if moment.Effect == events.Replaced {
			return
		}
		if moment.Effect == events.Accepted {
			moment.Effect = events.Replaced
		}
	}
}
