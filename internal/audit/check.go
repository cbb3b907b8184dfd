package audit

import (
	"bytes"
	"cmp"
	"context"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// check compares one stored output with the one that the replay expects.
func (r *replay) check(ctx context.Context, s *stored) error {
	if !s.audited() || !r.names(s.Key) {
		return nil
	}
	if t := r.erased.Tombstone(s.Key); t != nil && s.kind != batchKind {
		return r.checkErased(s, t)
	}
	e, again, err := r.markSeen(s)
	if err != nil {
		return err
	}
	at, wanted, err := r.wants(s.address, s.Time)
	if err != nil || !wanted {
		return err
	}
	verbatim := e != nil && e.Whole == s.whole
	var figures []byte
	if !verbatim {
		if s.unreadable == nil {
			s.figures, s.unreadable = figuresIn(r.Engine, s.event)
		}
		if figures, err = e.figures(r.Engine); err != nil {
			return err
		}
	}
	var problems []Problem
	switch {
	case again && s.kind == decisionKind:
		problems = append(problems, problemf(ForgedDecision, "A second decision is stored, at sequence %d. A review has one.", s.Sequence))
	case verbatim, figures != nil && bytes.Equal(figures, s.figures):
	case s.kind == decisionKind:
		problems, err = r.diagnose(ctx, s, e, figures)
	case e == nil && s.event.Type == events.TypeSuperseded && s.event.Time.Before(at) && !r.about.whole():
		// Not a problem: the review was superseded before it opened, by an event that this partial selection does not include.
	default:
		problems, err = diagnoseNotice(s, e, figures)
	}
	if err == nil && len(problems) == 0 && !verbatim && s.kind == decisionKind {
		problems, err = r.checkFindings(ctx, s, e)
	}
	if err != nil {
		return err
	}
	problems = append(problems, r.checkSignature(s)...)
	if len(problems) == 0 && !again {
		r.accept(s)
		if !verbatim && s.kind == decisionKind && !r.vouchedFor(s) && (!e.Large || !s.truncated()) {
			r.noteReworded(s.Key)
		}
	}
	return r.conclude(s.address, problems, !again)
}

// markSeen notes that an output is stored. It returns the matching expected output, if any, and whether that was seen before.
func (r *replay) markSeen(s *stored) (e *expected, again bool, err error) {
	key := outputKey(s.Subject, s.event.ID)
	e, err = r.expected.Get(key)
	if err != nil || e == nil {
		return nil, false, err
	}
	if e.Seen {
		return e, true, nil
	}
	seen := *e
	seen.Seen = true
	if s.kind == decisionKind {
		// Drop the figures, so that no second decision can match. A second one is a forgery, whatever it says.
		seen.Lean = nil
	}
	r.unseen--
	return e, false, r.expected.Put(key, &seen)
}

// noteReworded counts a decision whose texts or findings differ from the replay's. The cause may be an edit, or another release's wording.
func (r *replay) noteReworded(key aggregate.Key) {
	r.summary.Reworded++
	r.summary.FirstReworded = cmp.Or(r.summary.FirstReworded, key.Pipeline+"/"+key.Review)
}

// accept counts an output that matches the log, and passes it to the callbacks.
func (r *replay) accept(s *stored) {
	var amendment events.Data
	switch s.event.Type {
	case events.TypeOverridden:
		amendment = new(events.Overridden)
		r.summary.Overrides++
	case events.TypeDismissed:
		amendment = new(events.Dismissed)
		r.summary.Dismissals++
	case events.TypeBatch:
		r.summary.Batches++
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if amendment != nil && r.Amendment != nil && s.event.DataAs(amendment) == nil {
		r.Amendment(amendment)
	}
	if s.kind == decisionKind && r.Decision != nil {
		if d := new(events.Decision); s.event.DataAs(d) == nil {
			r.Decision(d)
		}
	}
}

// wants reports whether an output is in the selection, and returns the time that was compared with the selection's
// range. A notice uses its review's time. A batch's summary is selected only if its whole pipeline is.
func (r *replay) wants(to address, at time.Time) (_ time.Time, wanted bool, err error) {
	if whole := r.whole() && r.about.whole(); whole || to.kind == batchKind {
		return at, whole && r.covers(to.Key, at), nil
	}
	at, err = r.timeOf(to.Key, at)
	return at, r.covers(to.Key, at), err
}

// conclude reports an output's problems, and counts its review once. first is false for an output that was seen before.
func (r *replay) conclude(to address, problems []Problem, first bool) error {
	counts := first && to.kind == decisionKind
	suspect, err := r.suspects.Get(tableKey(to.Key))
	sound := len(problems) == 0 && suspect == nil
	if err != nil || sound && !counts {
		return err
	}
	for _, p := range problems {
		r.report(p.in(to.Key))
	}
	if to.kind == batchKind {
		return nil
	}
	if faulted, err := r.faulted.Get(tableKey(to.Key)); err != nil || faulted != nil {
		return err
	}
	if sound {
		r.summary.Same++
		return nil
	}
	r.summary.Different++
	if !counts {
		// The review's decision may already have been counted as the same.
		decision, err := r.expected.Get(r.about.Prefix.Decision(to.Pipeline, to.Review))
		if err != nil {
			return err
		}
		if decision != nil && decision.Seen {
			r.summary.Same--
		}
	}
	return r.faulted.Put(tableKey(to.Key), new(true))
}

// checkUnseen reports an expected output that is not stored, unless the workers had not reached it yet.
func (r *replay) checkUnseen(e *expected) error {
	if e.Seen {
		return nil
	}
	to := addressOf(e.Subject)
	if _, wanted, err := r.wants(to, e.At); err != nil || !wanted {
		return err
	}
	if e.Partition < 0 || e.Partition >= len(r.about.Reached) || e.Cause > r.about.Reached[e.Partition] {
		if to.kind == decisionKind {
			r.summary.Pending++
		}
		return nil
	}
	p := problemf(MissingDecision, "The log decides this review at sequence %d, but no decision is stored.", e.Cause)
	if to.kind != decisionKind {
		p = problemf(MissingNotice, "%s, which log sequence %d calls for, is not stored.", to.name(), e.Cause)
	}
	p.Sequence = e.Cause
	return r.conclude(to, []Problem{p}, true)
}
