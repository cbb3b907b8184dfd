package audit

import (
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// checkRemovals lists the erased reviews, and checks who signed the tombstones and the accounts.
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

// listErased passes on those of a tombstone's reviews that are selected. It returns false if the replay is of one other review.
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

// checkErased checks an output about an erased review. It skips all but the notice of erasure, because they are about to be deleted.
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

// checkDeleted reports the deleted decisions that nothing explains. A review that has been reported
// as different may have had its decision deleted or replaced, so it is not reported a second time.
func (r *replay) checkDeleted() {
	unexplained := r.about.Deleted - aggregate.CountRemoved(r.removals).Total() - r.summary.Different
	if unexplained <= 0 || r.Review != "" {
		return
	}
	r.report(problemf(DeletedReview, "Deleted by hand: %s that neither retention nor an erasure accounts for. The pipeline and the time are not known; compare with an earlier bundle or an archive.",
		wording.Count(unexplained, "decision")))
}
