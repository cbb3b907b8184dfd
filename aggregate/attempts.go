package aggregate

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/events"
)

// earlierKey names the attempt that the input would supersede, if any.
func (in *Input) earlierKey() (Key, bool) {
	if in.supersedes == "" {
		return Key{}, false
	}
	return Key{in.Key.Pipeline, in.supersedes}, true
}

// inheritSettings copies the earlier attempt's settings to an attempt that states none, so that a re-run is just as
// strict. An attempt at the same revision also inherits the diff (Changes).
func (s *step) inheritSettings(opened *events.Opened) *events.Opened {
	key, _ := s.in.earlierKey()
	earlier := s.ledger.reviews[key]
	if earlier == nil {
		return opened
	}
	filled := *opened
	if opened.Changes == nil && opened.Revision != "" && opened.Revision == earlier.revision {
		filled.Changes = earlier.opened.Changes
	}
	if firstSet(opened.Settings) != "" || opened.Batch != "" || s.ledger.rulebook.Pipelines[key.Pipeline].Locked {
		return &filled
	}
	filled.Settings = earlier.opened.Settings
	if filled.Items == nil && earlier.itemised {
		filled.Items = earlier.opened.Items
	}
	return &filled
}

// checkEarlier refuses to supersede an attempt twice, because two attempts would then both be the latest.
func (s *step) checkEarlier() error {
	key, ok := s.in.earlierKey()
	earlier := s.ledger.reviews[key]
	switch {
	case ok && key == s.in.Key:
		return events.Invalid.Errorf("supersedes names the review itself; give the new attempt a new id")
	case earlier == nil:
		return nil
	case earlier.supersededBy != "":
		return events.Late.Errorf("%q is already superseded by %q; name the latest attempt in supersedes", key.Review, earlier.supersededBy)
	case len(earlier.basis)+len(earlier.history) > events.MaxEarlierEvents:
		return events.TooLarge.Errorf("the earlier attempts have more than %d events, which is the limit; leave supersedes out", events.MaxEarlierEvents)
	}
	return nil
}

// supersedeEarlier retires the earlier attempt, and takes over its findings, its dismissals and perhaps its votes.
func (s *step) supersedeEarlier() {
	key, ok := s.in.earlierKey()
	if !ok || s.ledger.Tombstone(key) != nil {
		return
	}
	r := s.review
	earlier := s.ledger.reviews[key]
	// Write the notice even if the earlier attempt does not exist yet. If it is opened later, it must not look like the latest attempt.
	notice := &events.Superseded{Amendment: s.amendment(key, key.Review), By: r.key.Review}
	s.result.Outputs = append(s.result.Outputs, Output{ID: r.outputID("supersedes"), Key: key, Time: s.in.Time, Data: notice})
	if earlier == nil {
		return
	}
	notice.Title = clip(earlier.title, events.MaxNameBytes)
	if r.core.inheritsTitle && r.opened.Title == "" && earlier.title != key.Review {
		r.title = earlier.title
	}
	r.basis = slices.Concat(r.basis, earlier.Sequences())
	r.logBytes += earlier.logBytes
	retiring := step{in: s.in, ledger: s.ledger, review: earlier, result: s.result}
	retiring.retire()
	s.result = retiring.result

	r.dismissed = slices.Clone(earlier.dismissed)
	if r.previous == nil {
		r.previous = slices.Concat(earlier.decision.Findings, earlier.unconfirmed)
		r.previousEvidence = earlier.decision.Evidence
		r.size += earlier.load().bytes + pointBytes*len(r.previous)
	}
	if r.revision != "" && r.revision == earlier.revision && r.policy.Name == earlier.policy.Name {
		s.inherit(earlier)
	}
}

// retire ends a review because the input opens the attempt that supersedes it. If it has a decision already, that does not change.
func (s *step) retire() {
	r := s.review
	note := "superseded by " + s.in.Key.Review
	_ = s.guard(func() error {
		s.checkDeadline()
		r.supersededBy = s.in.Key.Review
		if r.phase != Finished {
			r.evidence.add(s.in)
			s.abandon(note)
		}
		return nil
	})
	r.supersededBy = s.in.Key.Review
	s.record(events.Accepted, note)
	r.history[len(r.history)-1].Type = events.TypeSuperseded
}

// inherit copies the earlier attempt's verdicts into this review's seats, if its rules accept them. Failures are not
// copied. A partial verdict is copied, but the review still waits for that judge to replace it.
func (s *step) inherit(earlier *Review) {
	r := s.review
	var judges []string
	for _, old := range earlier.allSeats() {
		if old.Status != events.Counted && old.Status != events.Abstained {
			continue
		}
		if b, err := r.admit(old.Judge, old.Verdict); err == nil && b.status != events.Failed {
			s.take(b, old.Verdict, old.bytes)
			if b.seat.unfinished() {
				b.seat.Heard = false
			}
			b.seat.heardAt = old.heardAt
			b.seat.inheritedFrom = cmp.Or(old.inheritedFrom, earlier.key.Review)
			judges = append(judges, old.Judge)
		}
	}
	r.evidence.inherit(&earlier.evidence, judges)
}

func (r *Review) checkRevision(v *events.Verdict) error {
	if v.Revision != "" && r.revision != "" && v.Revision != r.revision {
		return events.Invalid.Errorf("revision is %q, but the review is of %q; send the verdict to the attempt at its own revision", v.Revision, r.revision)
	}
	return nil
}
