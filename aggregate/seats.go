package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// NoVote is the error with which Rules.Check accepts a verdict but does not count it,
// as when a judge sends "ERROR" for a label. The verdict fills its seat, as "failed" or "abstain" does.
type NoVote struct {
	// Abstained makes the seat an abstention. Otherwise the judge has failed.
	Abstained bool
	// Cause is a sentence for the decision, which says why the verdict is no vote.
	Cause string
}

func (n *NoVote) Error() string { return n.Cause }

// CheckVoted returns a *NoVote if a verdict word says that its judge failed or abstained, and otherwise nil.
func CheckVoted(word string) error {
	stance := events.StanceOf(word)
	if stance == events.StanceFailed {
		return &NoVote{Cause: fmt.Sprintf("It answered %.60q, which is read as a judge that failed.", word)}
	}
	if stance == events.StanceAbstains {
		return &NoVote{Abstained: true, Cause: fmt.Sprintf("It answered %.60q, which is read as an abstention.", word)}
	}
	return nil
}

// ballot is a verdict that has passed every check, with the seat that it will take.
type ballot struct {
	seat    *Seat
	judge   string
	status  events.SeatStatus
	word    string
	cause   string
	verdict *events.Verdict
}

func (s *step) verdict(v *events.Verdict) error {
	r := s.review
	if r.phase != Open && r.unasked(s.in.Sender) {
		s.result.Receipt.Effect = events.Unneeded
		return nil
	}
	if r.phase != Open {
		return events.Late.Errorf("the review stopped taking verdicts (trigger: %s); open a new review for another attempt", r.trigger)
	}
	if v.Batch != "" && v.Batch != r.batch {
		return events.Invalid.Errorf("batch is %q, which the review is not in; give each batch's reviews their own ids, such as BATCH/ITEM", v.Batch)
	}
	ballot, err := r.admit(s.in.Sender, v)
	if err != nil {
		return err
	}
	return s.count(ballot)
}

// admit checks a verdict and finds its seat. It changes nothing.
func (r *Review) admit(sender string, v *events.Verdict) (b ballot, err error) {
	b = ballot{judge: cmp.Or(v.Judge, sender), status: events.Counted, verdict: v}
	b.seat = cmp.Or(r.seatOf(sender), r.seatOf(""))
	if b.seat == nil {
		return b, events.UnknownJudge.Errorf("%q has no seat in this review; the seats belong to %s", b.judge, prose.FullList(lists.Map(r.allSeats(), func(s Seat) string { return s.Judge })))
	}
	if err := r.checkRevision(v); err != nil {
		return b, err
	}
	switch v.Verdict {
	case events.VerdictFailed:
		b.status = events.Failed
	case events.VerdictAbstain:
		b.status = events.Abstained
	default:
		b.word, err = r.rules.Check(v)
	}
	if none, ok := errors.AsType[*NoVote](err); ok {
		b.word = ""
		b.cause = none.Cause
		b.status = events.Failed
		if none.Abstained {
			b.status = events.Abstained
		}
		return b, nil
	}
	return b, err
}

// count puts a ballot in its seat, and ends the wait if no more verdicts are needed.
// It fails, and ends the review, if the review has no room for the verdict.
func (s *step) count(b ballot) error {
	r := s.review
	seat := b.seat
	verdict := b.verdict
	bytes := len(s.in.entry.Body)
	adds := r.itemised && seat.Voted() && b.status == events.Counted
	if adds {
		verdict = mergeVerdicts(seat.Verdict, verdict)
		bytes += seat.bytes
	}
	if err := r.checkLoad(seat, verdict, bytes); err != nil {
		s.overflow(seat, b.judge, err)
		return err
	}
	if !adds && seat.Verdict != nil {
		r.markReplaced(s.in.Sender)
	}
	s.accept()
	s.take(b, verdict, bytes)
	seat.spent.Add(b.verdict.Usage)
	if trigger := r.closingTrigger(); trigger != "" {
		s.endWait(trigger)
	}
	return nil
}

// take puts a verdict in the ballot's seat.
func (s *step) take(b ballot, verdict *events.Verdict, bytes int) {
	r := s.review
	seat := b.seat
	judge := cmp.Or(seat.Judge, b.judge)
	if seat.Verdict == nil {
		s.updateBatch(func(state *BatchState) { state.judge(judge).Heard++ })
	}
	r.revision = cmp.Or(r.revision, verdict.Revision)
	r.size += bytes - seat.bytes
	*seat = Seat{
		Judge: judge, Status: b.status, Word: b.word, Verdict: verdict,
		Heard:   b.status != events.Counted || r.covered(verdict),
		heardAt: s.in.Time, refusals: seat.refusals, cause: b.cause, bytes: bytes, spent: seat.spent,
	}
}

// mergeVerdicts combines two verdicts that may cover different items. Where both cover an item, the later one wins.
func mergeVerdicts(earlier, later *events.Verdict) *events.Verdict {
	merged := *later
	merged.Items = make(map[string]events.ItemVerdict, len(earlier.Items)+len(later.Items))
	maps.Copy(merged.Items, earlier.Items)
	maps.Copy(merged.Items, later.Items)
	merged.Reasoning = cmp.Or(later.Reasoning, earlier.Reasoning)
	if len(later.Findings)+len(later.Suggestions)+len(later.Strengths) == 0 {
		merged.Findings = earlier.Findings
		merged.Suggestions = earlier.Suggestions
		merged.Strengths = earlier.Strengths
	}
	return &merged
}

// covered reports whether a verdict has every pending item.
func (r *Review) covered(v *events.Verdict) bool {
	return len(v.Items) >= len(r.pending) && !slices.ContainsFunc(r.pending, func(id string) bool {
		_, ok := v.Items[id]
		return !ok
	})
}

// seatOf returns a judge's seat, or nil. For "" it returns the first free seat.
func (r *Review) seatOf(judge string) *Seat {
	seat := seatAmong(r.seats, judge)
	if seat == nil && r.stages != nil {
		return seatAmong(r.stages.unasked, judge)
	}
	return seat
}

func seatAmong(seats []Seat, judge string) *Seat {
	for i := range seats {
		if strings.EqualFold(seats[i].Judge, judge) {
			return &seats[i]
		}
	}
	return nil
}

func (r *Review) seatNames(keep func(Seat) bool) (names []string) {
	for _, seat := range r.seats {
		if seat.Judge != "" && keep(seat) {
			names = append(names, seat.Judge)
		}
	}
	return names
}

// noteRefusal records why a seated judge's verdict was refused, so that the decision can say so. It reports whether it did.
func (r *Review) noteRefusal(in *Input, why string) bool {
	const maxNoted = 10
	seat := r.seatOf(in.Sender)
	if r.phase != Open || seat == nil || in.Event.Type != events.TypeVerdict || seat.refusals == maxNoted {
		return false
	}
	seat.refusal = why
	seat.refusals++
	return true
}
