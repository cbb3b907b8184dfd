package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// inquiry is a stored decision that does not match, together with what the log has of its review.
type inquiry struct {
	stored events.Decision
	inputs []*aggregate.Input
	status *aggregate.Status
	// replayed has no Data if the log does not decide the review.
	replayed aggregate.Output
}

// diagnose says what was changed. If the evidence digest still matches,
// the events are intact and the decision was changed. Otherwise an event was.
func (r *replay) diagnose(ctx context.Context, s *stored, e *expected, figures []byte) ([]Problem, error) {
	var q inquiry
	if s.unreadable == nil {
		s.unreadable = s.event.DataAs(&q.stored)
	}
	if err := q.gather(ctx, &r.pass, s.Key, e); err != nil {
		return nil, err
	}
	replayed, decided := q.replayed.Data.(*events.Decision)
	switch {
	case q.status == nil:
		return []Problem{problemf(ForgedDecision, "The log has no such review: the decision was forged, or all of its events were removed.")}, nil
	case s.unreadable != nil:
		return []Problem{problemf(AlteredDecision, "What is stored is not a decision: %.200v.", s.unreadable)}, nil //nolint:nilerr // it is a finding, not a failure
	case !decided:
		if removed := q.removed(); len(removed) > 0 {
			return removed, nil
		}
		return []Problem{problemf(ForgedDecision, "The log leaves this review undecided: the decision was forged, or an event that ended the wait was removed or spoiled.")}, nil
	}
	cut := q.stored.Truncated && e.Large
	found, err := differences(s.figures, figures, cut)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	var problems []Problem
	switch {
	case q.stored.EvidenceDigest == replayed.EvidenceDigest:
		problems = append(problems, problemf(AlteredDecision, "The events are intact, but the stored decision is not the one that they give."))
	case !slices.Equal(q.stored.Evidence, replayed.Evidence) && !cut:
		problems = append(q.removed(), q.added(replayed)...)
	}
	if len(problems) == 0 {
		problems = q.altered(replayed, s.event.ID != q.replayed.ID)
	}
	problems[len(problems)-1].Differences = found
	return problems, nil
}

func (q *inquiry) gather(ctx context.Context, r *pass, key aggregate.Key, e *expected) error {
	found, err := r.reviews.Get(tableKey(key))
	if err != nil || found == nil {
		return err
	}
	review, inputs, err := r.restore(ctx, found)
	if err != nil || review == nil {
		return err
	}
	q.inputs = inputs
	q.status = review.Status()
	if e != nil && q.status.Decision != nil {
		q.replayed = aggregate.Output{ID: e.ID, Key: key, Time: e.At, Data: q.status.Decision}
	}
	return nil
}

func (q *inquiry) input(sequence uint64) *aggregate.Input {
	return lists.Find(q.inputs, func(in *aggregate.Input) bool { return in.Sequence == sequence })
}

// about returns a problem that concerns one event. The format's first verb takes the event's name.
func about(kind Kind, in *aggregate.Input, format string, args ...any) Problem {
	name := fmt.Sprintf("The event from %s at sequence %d", in.Sender, in.Sequence)
	judge := ""
	if in.Event.Type == events.TypeVerdict {
		name = fmt.Sprintf("The verdict of %s at sequence %d", in.Sender, in.Sequence)
		judge = in.Sender
	} else if in.Sender == "" {
		name = fmt.Sprintf("The worker's record at sequence %d", in.Sequence)
	}
	p := problemf(kind, format, append([]any{name}, args...)...).in(in.Key)
	p.Judge = judge
	p.Sequence = in.Sequence
	return p
}

// removed reports the events that the stored decision counted, but that are now missing from the log or refused.
func (q *inquiry) removed() (problems []Problem) {
	const most = 20
	// Sorted by HeardAt, the judges whose verdicts are missing line up with the missing sequences.
	lost := slices.DeleteFunc(slices.Clone(q.stored.Judges), func(judge events.Judge) bool {
		return judge.HeardAt.IsZero() || slices.ContainsFunc(q.inputs, func(in *aggregate.Input) bool {
			return in.Time.Equal(judge.HeardAt) && strings.EqualFold(in.Sender, judge.Judge)
		})
	})
	slices.SortStableFunc(lost, func(a, b events.Judge) int { return a.HeardAt.Compare(b.HeardAt) })
	gone := lists.Filter(q.stored.Evidence, func(sequence uint64) bool { return q.input(sequence) == nil })
	for i, sequence := range gone[:min(len(gone), most)] {
		p := problemf(RemovedEvent, "The decision counts an event at sequence %d, which the review no longer has.", sequence)
		p.Sequence = sequence
		if len(lost) == len(gone) {
			p.Judge = lost[i].Judge
			p.Message = fmt.Sprintf("The verdict of %s at sequence %d was removed.", p.Judge, sequence)
		}
		problems = append(problems, p)
	}
	for _, moment := range q.status.History {
		refused := moment.Effect == events.Refused && moment.Time.Compare(q.stored.DecidedAt) <= 0
		if refused && q.status.Decision == nil && slices.Contains(q.stored.Evidence, moment.Sequence) {
			problems = append(problems, about(AlteredEvent, q.input(moment.Sequence), "%s was altered: the decision counts it, and now it is refused."))
		}
	}
	return problems
}

// added names the events that the replay counted before the stored decision was made, and that it does not list.
func (q *inquiry) added(replayed *events.Decision) (problems []Problem) {
	for _, sequence := range replayed.Evidence {
		if in := q.input(sequence); in != nil && !slices.Contains(q.stored.Evidence, sequence) && !in.Time.After(q.stored.DecidedAt) {
			problems = append(problems, about(AddedEvent, in, "%s was added: the stored decision was made without it."))
		}
	}
	return problems
}

// altered names the verdicts that no longer say what the stored decision quotes of them.
func (q *inquiry) altered(replayed *events.Decision, newOpening bool) (problems []Problem) {
	for _, in := range slices.Backward(q.inputs) {
		named := slices.ContainsFunc(problems, func(p Problem) bool { return strings.EqualFold(p.Judge, in.Sender) })
		if named || q.stored.Truncated || in.Event.Type != events.TypeVerdict || !slices.Contains(q.stored.Evidence, in.Sequence) {
			continue
		}
		if !slices.Equal(quoted(&q.stored, in.Sender), quoted(replayed, in.Sender)) {
			problems = append(problems, about(AlteredEvent, in, "%s was altered: it no longer says what the decision quotes of it."))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	// A decision's id comes from the hash of the event that opened the review.
	if first := q.input(q.status.History[0].Sequence); newOpening && first != nil {
		return []Problem{about(AlteredEvent, first, "%s, which opened the review, was altered.")}
	}
	return []Problem{problemf(AlteredEvent, "One of the events at sequences %s was altered: they no longer have the decision's evidence digest.", show(q.stored.Evidence))}
}

// quoted returns all that a decision repeats of one judge's verdict.
func quoted(d *events.Decision, name string) (quotes []string) {
	for _, judge := range d.Judges {
		if strings.EqualFold(judge.Judge, name) {
			quotes = append(quotes, show([]any{judge.Status, judge.Verdict, judge.Score, judge.HeardAt}), judge.Summary, judge.Model, judge.PromptVersion)
		}
	}
	for _, point := range slices.Concat(d.Findings, d.Suggestions, d.Strengths) {
		for _, source := range point.Sources {
			if strings.EqualFold(source.Judge, name) {
				quotes = append(quotes, fmt.Sprint(source))
			}
		}
	}
	slices.Sort(quotes)
	return quotes
}
