package aggregate

import (
	"cmp"
	"fmt"

	"github.com/gavel/gavel/events"
)

// These estimate the memory of one entry in a history, and of one finding in a decision, without their text.
const (
	momentBytes = 128
	pointBytes  = 512
)

// Size estimates the bytes of memory that the review holds. Replaced and refused events add little.
func (r *Review) Size() int { return r.size + 8*len(r.basis) }

// LogBytes is the total size of the events that a restore reads, including replaced ones and those of earlier attempts.
func (r *Review) LogBytes() int { return r.logBytes }

// load is how much a decision has to merge.
type load struct{ bytes, points int }

func pointsIn(v *events.Verdict) int {
	if v == nil {
		return 0
	}
	return len(v.Findings) + len(v.Suggestions) + len(v.Strengths)
}

// load adds up the verdicts in the seats.
func (r *Review) load() (total load) {
	seats := r.allSeats()
	for i := range seats {
		total.bytes += seats[i].bytes
		total.points += pointsIn(seats[i].Verdict)
	}
	return total
}

// checkLoad refuses to put a verdict of this many bytes in a seat if the review would then be past a limit.
func (r *Review) checkLoad(seat *Seat, verdict *events.Verdict, bytes int) error {
	have := r.load()
	if have.bytes-seat.bytes+bytes > r.core.maxVerdictBytes {
		return events.TooLarge.Errorf("the verdicts of one review may hold %d MiB in all; split the review", r.core.maxVerdictBytes>>20)
	}
	if have.points-pointsIn(seat.Verdict)+pointsIn(verdict) > r.core.maxPoints {
		return events.TooLarge.Errorf("the verdicts of one review may hold %d findings, suggestions and strengths in all; split the review", r.core.maxPoints)
	}
	return nil
}

// overflow ends a review that has no room for the input's verdict. It gives no decision, because that verdict might have changed the result.
func (s *step) overflow(seat *Seat, judge string, cause error) {
	r := s.review
	s.changed = true
	why := events.AsRefusal(cause).Message
	seat.Judge = cmp.Or(seat.Judge, judge)
	seat.refusal = why
	r.trigger = events.TriggerCancelled
	s.decide(r.withhold(fmt.Sprintf("The review is too large to take the verdict of %s.", judge),
		"Split the review, or have the judges send less, then run it again under a new id."))
}
