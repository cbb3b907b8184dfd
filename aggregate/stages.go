package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// stages is how far a staged review has come.
//
// Review.seats has only the seats that have been asked, so neither the core nor a policy can count any other as
// missing. A verdict that arrives before its stage is asked waits in unasked, so the order of arrival changes nothing.
type stages struct {
	// list has the stages of judges, and at is the index of the current one.
	list []DealtStage
	at   int
	// final is the last stage of judges in the params. If a review has too few judges to reach it, its thresholds apply to the last stage in list.
	final  Stage
	person *DealtStage
	// personAsked says that the last of Review.seats is the person's.
	personAsked bool

	unasked []Seat
	// quorum is the stated one, or 0.
	quorum int
	// unsent is the current stage's request, whose timeout starts when the log shows that it was sent.
	unsent string
	// deadline is the batch's, and zero outside a batch.
	deadline time.Time
}

// DealtStage is a Stage with one review's judges filled in by name. Number is its position in the params, counted from 1.
type DealtStage struct {
	Stage
	Number int
}

func (st *stages) dealt() []DealtStage {
	if st == nil {
		return nil
	}
	all := slices.Clone(st.list)
	last := &all[len(all)-1]
	last.Confidence = st.final.Confidence
	last.Agreement = st.final.Agreement
	if st.person != nil {
		all = append(all, *st.person)
	}
	return all
}

// Stage returns the place in the params of the last stage that was asked, counted from 1. It is 0 without stages.
func (h Hearing) Stage() int {
	if h.review == nil {
		return 0
	}
	return h.review.stage()
}

// Asked returns the seats that a staged review has asked, in order, with "user" for a person. It is nil without stages.
func (h Hearing) Asked() []string {
	if h.Stage() == 0 {
		return nil
	}
	return h.review.seatNames(func(Seat) bool { return true })
}

func (r *Review) stage() int {
	switch {
	case r.stages == nil:
		return 0
	case r.stages.personAsked:
		return r.stages.person.Number
	}
	return r.stages.list[r.stages.at].Number
}

// unasked reports whether a judge has a seat in a stage that the review has not asked.
func (r *Review) unasked(judge string) bool {
	return r.stages != nil && seatAmong(r.stages.unasked, judge) != nil
}

// allSeats includes the seats that have not been asked.
func (r *Review) allSeats() []Seat {
	if r.stages == nil {
		return r.seats
	}
	return slices.Concat(r.seats, r.stages.unasked)
}

// startStages assigns the judges to stages, and seats only those of the first.
func (r *Review) startStages(staging Staging, quorumStated bool) (err error) {
	r.stages, err = staging.assign(r.settings)
	if err != nil {
		return err
	}
	if quorumStated {
		r.stages.quorum = r.settings.Quorum
	}
	r.stages.unasked = r.seats
	r.seats = nil
	r.seatStage()
	return nil
}

// seatStage moves the current stage's judges into Review.seats, and works out the quorum for all the seats asked so far.
func (r *Review) seatStage() {
	st := r.stages
	judges := st.list[st.at].Judges
	for _, judge := range judges {
		r.seats = append(r.seats, *seatAmong(st.unasked, judge))
	}
	st.unasked = slices.DeleteFunc(st.unasked, func(seat Seat) bool { return slices.Contains(judges, seat.Judge) })
	r.settings.Quorum = min(cmp.Or(st.quorum, defaultQuorum(len(r.seats))), len(r.seats))
}

// awaited names the judges that an open review waits for. It no longer waits for a stage whose time ran out.
func (r *Review) awaited() []string {
	return r.seatNames(func(seat Seat) bool {
		return !seat.Heard && (r.stages == nil || slices.Contains(r.stages.list[r.stages.at].Judges, seat.Judge))
	})
}

// startTime starts the wait for the first verdicts. The deadline is the batch's, or zero.
func (r *Review) startTime(now, deadline time.Time) {
	if r.stages != nil {
		r.stages.deadline = deadline
		r.due = now.Add(r.stageTimeout(now))
		return
	}
	r.due = deadline
	if deadline.IsZero() {
		r.due = now.Add(time.Duration(r.settings.Timeout))
	}
}

func (r *Review) stageTimeout(now time.Time) time.Duration {
	st := r.stages
	own := time.Duration(st.list[st.at].Timeout)
	if st.deadline.IsZero() {
		return cmp.Or(own, time.Duration(r.settings.Timeout))
	}
	left := st.deadline.Sub(now)
	return min(cmp.Or(own, left), left)
}

// withinBatch returns the batch's deadline if a stage of judges would be due after it, and otherwise due.
func (r *Review) withinBatch(due time.Time) time.Time {
	if r.phase == Open && r.stages != nil && !r.stages.deadline.IsZero() && due.After(r.stages.deadline) {
		return r.stages.deadline
	}
	return due
}

// endStage is called when the current stage has been heard or its time is up. It ends the
// wait if the result is settled, and otherwise asks the next stage that has not been heard.
func (s *step) endStage() {
	r := s.review
	st := r.stages
	for st.at < len(st.list)-1 {
		if r.whyOpen(st.list[st.at].Stage) == "" {
			s.conclude(r.stageTrigger())
			return
		}
		st.at++
		r.seatStage()
		if len(r.awaited()) > 0 && (st.deadline.IsZero() || s.in.Time.Before(st.deadline)) {
			r.requestTimeout = r.stageTimeout(s.in.Time)
			r.due = time.Time{}
			st.unsent = s.askJudges().Request
			return
		}
	}
	s.endLastStage()
}

func (s *step) endLastStage() {
	r := s.review
	st := r.stages
	r.trigger = r.stageTrigger()
	doubt := ""
	if st.final.hasThreshold() || r.stageSilent() {
		doubt = r.whyOpen(st.final)
	}
	switch {
	case doubt == "":
		s.conclude(r.trigger)
	case st.person != nil && r.lackingRequired(Seat.Voted) == "":
		s.askPerson(doubt)
	default:
		s.decide(r.leftOpen(doubt))
	}
}

func (r *Review) stageTrigger() events.Trigger {
	if slices.ContainsFunc(r.seats, unheard) {
		return events.TriggerTimeout
	}
	return events.TriggerAll
}

// stageSilent reports whether the current stage comes after the first and has no vote. Such a stage must not settle the
// review: its thresholds may be lower, and would then be met by the same votes that were not enough before.
func (r *Review) stageSilent() bool {
	st := r.stages
	own := r.seats[len(r.seats)-len(st.list[st.at].Judges):]
	return st.at > 0 && !slices.ContainsFunc(own, Seat.Voted)
}

// whyOpen says why the votes so far do not meet a stage's thresholds, or returns "". Agreement is a share of all the
// seats asked, so a judge who failed or never answered lowers it.
func (r *Review) whyOpen(stage Stage) string {
	if r.stageSilent() {
		return "The earlier stages left the result open, and the last stage gave no vote."
	}
	if why := r.shortfall(Seat.Voted); why != "" {
		return why
	}
	ruling := r.rules.Decide(r.votesOnly())
	switch {
	case ruling.Gate == events.GateNone:
		return ruling.Reason
	case float64(ruling.Agreeing)/float64(len(r.seats)) < stage.Agreement:
		return fmt.Sprintf("The votes of the %s asked fall short of the agreement of %v that is needed.", wording.Count(len(r.seats), "judge"), stage.Agreement)
	case stage.Confidence != nil && ruling.Confidence < *stage.Confidence:
		return fmt.Sprintf("The leading result has a confidence of %v, and needs %v.", ruling.Confidence, *stage.Confidence)
	}
	return ""
}

// votesOnly is the hearing without the judges' findings, which would otherwise be merged again at every stage.
func (r *Review) votesOnly() Hearing {
	h := r.hearing()
	h.Seats = slices.Clone(h.Seats)
	for i, seat := range h.Seats {
		if v := seat.Verdict; v != nil {
			h.Seats[i].Verdict = &events.Verdict{Verdict: v.Verdict, Score: v.Score}
		}
	}
	return h
}

func (r *Review) leftOpen(why string) Ruling {
	return r.withhold(why, "Have a person choose, or run the review again under a new id.")
}
