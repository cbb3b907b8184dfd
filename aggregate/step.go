package aggregate

import (
	"cmp"
	"fmt"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// step applies one input to its review.
type step struct {
	in     *Input
	ledger *Ledger
	review *Review // nil until something opens it
	result Result
	// changed is set if the input had an effect on the review, even if it was refused. A restore then needs the input.
	changed bool
}

// guard runs work that calls the policy. If the policy panics, guard ends the review.
func (s *step) guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = s.recoverFrom(cause)
		}
	}()
	return work()
}

// run returns the input's refusal, if any. It checks the deadline first, because the
// first entry that is stored at or after a deadline ends the wait, and is itself too late.
func (s *step) run() error {
	if s.in.Key.Review == "" && s.in.Batch != "" {
		return s.batchEvent()
	}
	if s.review != nil {
		s.checkDeadline()
	}
	switch {
	case s.in.tick != nil:
		return nil
	case s.in.refusal != nil:
		return s.in.refusal
	case s.review == nil:
		return s.open()
	}
	if duplicate, err := s.review.senders.seen(s.in); duplicate || err != nil {
		s.result.Receipt.Effect = events.Duplicate
		return err
	}
	switch data := s.in.Data.(type) {
	case *events.Verdict:
		return s.verdict(data)
	case *events.Answer:
		return s.answer(data)
	case *events.Cancelled:
		return s.cancel(data)
	case *events.Override:
		return s.override(data)
	case *events.Dismissal:
		return s.dismiss(data)
	case *events.Label:
		s.accept()
		s.review.label = *data
		return nil
	default:
		return events.AlreadyOpen.Errorf("the review was opened at sequence %d; send opened before any verdict, and give a new attempt a new id", s.review.history[0].Sequence)
	}
}

func (s *step) checkDeadline() {
	r := s.review
	if tick := s.in.tick; tick != nil && tick.Sent != "" && tick.Sent == r.Timer().Unsent {
		r.due = r.withinBatch(s.in.Time.Add(r.requestTimeout))
		s.changed = true
	}
	if r.due.IsZero() || s.in.Time.Before(r.due) {
		return
	}
	s.changed = true
	if r.phase == Open {
		s.endWait(events.TriggerTimeout)
		return
	}
	r.dialogue.Expire()
	s.ask()
}

func (s *step) cancel(c *events.Cancelled) error {
	r := s.review
	if r.phase == Finished {
		return events.Late.Errorf("the review has already ended as %s; there is nothing to cancel", r.decision.Outcome)
	}
	s.accept()
	s.abandon(c.Reason)
	return nil
}

// abandon ends an unfinished review as cancelled, or stops its follow-ups.
func (s *step) abandon(reason string) {
	r := s.review
	if r.phase == FollowingUp {
		r.followUp.Cancel(reason)
		s.ask()
		return
	}
	r.trigger = events.TriggerCancelled
	ruling := r.shortRuling().withoutResult(events.OutcomeCancelled, prose.Sentence("The review was cancelled", reason))
	ruling.NextSteps = nil
	s.decide(ruling)
}

// recoverFrom ends a review whose policy panicked, so that one review cannot stop the others.
func (s *step) recoverFrom(cause any) error {
	failure := fmt.Sprintf("%.300v", cause)
	if r := s.review; r != nil {
		s.changed = true
		if r.decision == nil {
			r.trigger = cmp.Or(r.trigger, events.TriggerCancelled)
			s.decide(Ruling{Outcome: events.OutcomeNoDecision, Gate: events.GateNone, Reason: prose.Sentence("The policy failed", failure)})
		}
		r.end()
	}
	if s.result.Receipt.Effect == events.Accepted || s.in.tick != nil {
		return nil
	}
	return events.Invalid.Errorf("the policy failed on this event: %s; report it to the policy's author", failure)
}

// accept makes the input part of the review's evidence.
func (s *step) accept() {
	s.result.Receipt.Effect = events.Accepted
	s.review.senders.add(s.in)
	s.review.evidence.add(s.in)
	s.record(events.Accepted, "")
}

func (s *step) record(effect events.Effect, note string) {
	s.review.remember(s.in, effect, note)
	s.result.Changed = append(s.result.Changed, s.review)
}

// finish completes the receipt, and records an input that was not accepted.
func (s *step) finish(refused error) {
	receipt := &s.result.Receipt
	note := ""
	receipt.Sequence = s.in.Sequence
	receipt.HasRule = events.RuleIn(s.in.Data) != ""
	if refused != nil {
		receipt.Effect = events.Refused
		receipt.Refusal = s.refuse(refused)
		note = receipt.Refusal.Message
	}
	r := s.review
	if r == nil || receipt.Effect == events.Accepted {
		return
	}
	if refused != nil && r.noteRefusal(s.in, note) {
		s.changed = true
	}
	// The history of events that changed nothing is bounded, or one sender could grow the state for ever.
	const maxIgnored = 100
	if !s.changed {
		if s.in.tick != nil || r.ignored == maxIgnored {
			return
		}
		r.ignored++
	}
	s.record(receipt.Effect, note)
}
