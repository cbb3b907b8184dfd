package aggregate

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Summary is a review's line in a list.
type Summary struct {
	Key
	Title  string `json:"title"`
	Policy string `json:"policy"`
	Phase  Phase  `json:"phase"`
	Seats  int    `json:"seats"`
	Heard  int    `json:"heard"`
	// Stage is the last stage that was asked, counted from 1. Seats then counts only those that were asked.
	Stage int `json:"stage,omitzero"`
	// Waiting is the role whose answer is awaited, if any.
	Waiting  events.Role `json:"waiting,omitempty"`
	OpenedAt time.Time   `json:"opened_at"`
	Timer

	Batch        string `json:"batch,omitempty"`
	Revision     string `json:"revision,omitempty"`
	Supersedes   string `json:"supersedes,omitempty"`
	SupersededBy string `json:"superseded_by,omitempty"`

	// The rest is set once the review is decided.
	Outcome   string      `json:"outcome,omitempty"`
	Gate      events.Gate `json:"gate,omitempty"`
	Degraded  bool        `json:"degraded"`
	DecidedAt time.Time   `json:"decided_at,omitzero"`
	Label     string      `json:"label,omitempty"`
	// LabelDisputed says that the review was picked for labelling because its judges disagreed.
	LabelDisputed bool `json:"label_disputed,omitzero"`
	// Override is the gate that the latest override sets. Gate stays the decision's.
	Override events.Gate `json:"override,omitempty"`
	// FollowUpGate is the gate that the follow-ups ended with, if it differs from the decision's.
	FollowUpGate events.Gate `json:"follow_up_gate,omitempty"`
	// Dismissals counts the dismissals in force, including those of earlier attempts.
	Dismissals int `json:"dismissals,omitzero"`
}

// StandingGate is the gate to act on. It is empty before the decision, and none for a superseded attempt.
// Otherwise an override comes first, then the end of the follow-ups, and then the decision.
func (s *Summary) StandingGate() events.Gate {
	if s.SupersededBy != "" {
		return events.GateNone
	}
	return cmp.Or(s.Override, s.FollowUpGate, s.Gate)
}

// Status is all that is known of a review.
type Status struct {
	Summary
	Settings events.Settings `json:"settings"`
	Items    []events.Item   `json:"items,omitempty"`
	Context  json.RawMessage `json:"context,omitzero"`
	Changes  *events.Changes `json:"changes,omitempty"`
	Judges   []events.Judge  `json:"judges"`
	// Awaited are the named judges who have not been heard, while the review is open.
	Awaited []string `json:"awaited"`
	// History has every event that changed the review, and the first 100 that did not.
	History []Moment `json:"history"`
	// Request is the one that is waiting for an answer.
	Request *events.Request `json:"request,omitempty"`
	// Decision is complete, even if the stored one was truncated.
	Decision *events.Decision `json:"decision,omitempty"`
	// FollowUps are the items settled so far. Once the review is finished, this is its closed event.
	FollowUps *events.Closed `json:"follow_ups,omitempty"`
	// Overrides are in order. The last one is in force.
	Overrides []*events.Overridden `json:"overrides,omitempty"`
	// Dismissed are the dismissals in force, including those of earlier attempts.
	Dismissed []*events.Dismissed `json:"dismissed,omitempty"`

	// The rest is for a Go program that resumes or shows the review. It is not written as JSON.

	// Pending are the ids of the items that judges must cover, or nil if the policy has no items.
	Pending []string `json:"-"`
	// Verdicts are those that count, by their seat's name.
	Verdicts map[string]*events.Verdict `json:"-"`
	// Answers are those that were accepted, in order.
	Answers []*events.Answer `json:"-"`
	// Rules are the policy's rules for this review.
	Rules Rules `json:"-"`
	// Raised are the decision's findings, including those that it set aside, each with the dismissal that now applies to it.
	Raised []Raised `json:"-"`
	// Usage is the review's tokens, time and cost so far, or nil if nobody has reported any.
	Usage *events.Usage `json:"-"`
	// Stages lists every stage of a staged review, whether or not it has been asked.
	Stages []DealtStage `json:"-"`
}

// Summary returns the review's line in a list. A long title is clipped.
func (r *Review) Summary() Summary {
	s := Summary{
		Key: r.key, Title: clip(r.title, events.MaxNameBytes), Policy: r.policy.Name, Phase: r.phase,
		Seats: len(r.seats), Heard: len(r.seats) - lists.Count(r.seats, unheard),
		OpenedAt: r.openedAt, Timer: r.Timer(), Label: r.label.Label, LabelDisputed: r.label.Disputed, Stage: r.stage(),
		Batch: r.batch, Revision: r.revision, Supersedes: r.opened.Supersedes, SupersededBy: r.supersededBy,
		FollowUpGate: r.followUpGate, Dismissals: len(r.dismissed),
	}
	if n := len(r.overrides); n > 0 {
		s.Override = r.overrides[n-1].Gate
	}
	if r.request != nil {
		s.Waiting = r.request.Role
	}
	if d := r.decision; d != nil {
		s.Outcome = d.Outcome
		s.Gate = d.Gate
		s.Degraded = d.Degraded
		s.DecidedAt = d.DecidedAt
	}
	return s
}

// Status returns the review as it stands. What it points to must not be changed.
func (r *Review) Status() *Status {
	s := &Status{
		Summary: r.Summary(), Settings: r.settings, Items: r.opened.Items, Context: r.opened.Context, Changes: r.opened.Changes,
		Judges: r.judges(), Awaited: []string{}, History: slices.Clone(r.history), Request: r.request, Decision: r.decision,
		Overrides: r.overrides, Dismissed: r.dismissed, Rules: r.rules, Raised: r.raised(),
	}
	s.Title = r.title
	s.Pending = r.pending
	s.Usage = r.usage()
	s.Stages = r.stages.dealt()
	s.Answers = slices.Clone(r.answers)
	s.Verdicts = map[string]*events.Verdict{}
	for _, seat := range r.seats {
		if seat.Voted() {
			s.Verdicts[seat.Judge] = seat.Verdict
		}
	}
	if r.phase == Open {
		s.Awaited = append(s.Awaited, r.awaited()...)
	}
	if r.followUp != nil {
		s.FollowUps = r.closedEvent()
	}
	return s
}
