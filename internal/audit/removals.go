package audit

import (
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// checkRemovals lists the erased reviews, and checks the signatures on the tombstones and on retention's counts.
func (r *replay) checkRemovals() {
	r.erased = r.newLedger()
	for _, record := range r.removals {
		s := &stored{Entry: logreader.Entry(record), address: address{kind: accountKind}}
		if t := aggregate.ReadTombstone(record); t != nil {
			s.address = address{tombstoneKind, t.Keys()[0]}
			if !r.listErased(t) {
				continue
			}
		}
		r.verify(s)
		for _, p := range r.checkSignature(s) {
			p.Sequence = s.Sequence
			r.report(p.in(s.Key))
		}
	}
	removed := aggregate.CountRemoved(r.removals)
	r.summary.Expired = removed.Expired
	r.summary.RemovedEarlier = removed.Earlier
}

// listErased reports a tombstone's selected reviews. It returns false if the replay is of one review, and the tombstone does not name it.
func (r *replay) listErased(t *aggregate.Tombstone) bool {
	for _, key := range t.Keys() {
		if !r.covers(key, t.At) {
			continue
		}
		r.summary.Erased++
		if r.Amendment != nil {
			r.Amendment(t.Erased(key.Review))
		}
	}
	return r.Review == "" || slices.Contains(t.Reviews, r.Review)
}

// checkErased checks an output about an erased review. Only the notice of erasure is checked: the other outputs are about to be deleted.
func (r *replay) checkErased(s *stored, t *aggregate.Tombstone) error {
	if s.event.Type != events.TypeErased {
		return nil
	}
	notice, err := t.Notice(slices.Index(t.Reviews, s.Review)).Event()
	if err != nil {
		return err
	}
	problems := r.checkSignature(s)
	if hashOf(notice) != s.whole {
		problems = append(problems, problemf(AlteredNotice, "The notice of erasure is not the one that the tombstone at log sequence %d gives.", t.Sequence))
	}
	return r.conclude(s.address, problems, false)
}

// checkDeleted reports the deleted decisions that no erasure or retention count explains. It subtracts the reviews
// already reported as different, because their decisions may be among the deleted ones.
func (r *replay) checkDeleted() {
	unexplained := r.about.Deleted - aggregate.CountRemoved(r.removals).Total() - r.summary.Different
	if unexplained <= 0 || r.Review != "" {
		return
	}
	r.report(problemf(DeletedReview, "Deleted by hand: %s that neither retention nor an erasure accounts for. The pipeline and the time are not known; compare with an earlier bundle or an archive.",
		wording.Count(unexplained, "decision")))
}
