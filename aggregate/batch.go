package aggregate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
)

// Batch is a group of reviews with one deadline and one summary. It is for drivers, not for users.
type Batch struct {
	opening  *Input
	settings events.Settings
	// rulebook is the one in force when the batch opened. All of its reviews use it.
	rulebook *Rulebook
	state    BatchState
	// restored is the Through of the snapshot that the batch was restored from. Inputs up to that sequence are already counted.
	restored uint64
}

// BatchState is a snapshot of a batch. Unlike a review, a batch has too many log entries to be rebuilt from them.
// It is for drivers, not for users.
type BatchState struct {
	Progress events.Batch `json:"progress"`
	// Sequences are the log entries that Ledger.RestoreBatch needs: the rulebook, if any, and the opening event.
	Sequences []uint64 `json:"sequences"`
	// Through is the last log sequence that changed the batch.
	Through uint64 `json:"through"`
	// Closed is the log sequence after which no review may join, or 0.
	Closed uint64 `json:"closed"`
	// Expired says that the log has reached the deadline.
	Expired bool `json:"expired"`
}

// Key names the batch: its Review is the batch's id.
func (b *Batch) Key() Key { return Key{b.state.Progress.Pipeline, b.state.Progress.Batch} }

// Finished reports whether the batch has emitted its summary.
func (b *Batch) Finished() bool { return b.state.Progress.Trigger != "" }

// Timer says when the batch needs a Tick. Its reviews need their own.
func (b *Batch) Timer() Timer {
	if p := &b.state.Progress; !b.Finished() && b.state.Closed != 0 && p.Decided >= p.Reviews {
		return Timer{Due: p.OpenedAt} // Its last undecided review was erased, so only a tick can end it.
	}
	if b.state.Expired || b.Finished() {
		return Timer{}
	}
	return Timer{Due: b.state.Progress.Deadline}
}

// State returns a copy of the batch as it stands.
func (b *Batch) State() BatchState { return b.state.clone() }

func (state *BatchState) clone() BatchState {
	copied := *state
	copied.Progress.Gates = maps.Clone(state.Progress.Gates)
	copied.Progress.Outcomes = maps.Clone(state.Progress.Outcomes)
	copied.Progress.Judges = slices.Clone(state.Progress.Judges)
	return copied
}

// batchAt returns a batch, or nil if it had not been opened when the input was stored. A restored snapshot may be later than the input.
func (l *Ledger) batchAt(in *Input, id string) *Batch {
	if b := l.batches[Key{in.Key.Pipeline, id}]; b != nil && b.opening.Sequence <= in.Sequence {
		return b
	}
	return nil
}

// batchEvent applies an event or a tick whose subject is a batch.
func (s *step) batchEvent() error {
	b := s.ledger.batchAt(s.in, s.in.Batch)
	opened, opens := s.in.Data.(*events.BatchOpened)
	switch {
	case s.in.refusal != nil:
		return s.in.refusal
	case s.in.tick != nil:
		s.changeBatch(b, func(*BatchState) {})
		return nil
	case b == nil && opens:
		return s.openBatch(opened)
	case b == nil:
		return errNoBatch(s.in.Batch)
	case !opens:
		s.changeBatch(b, func(state *BatchState) { state.Closed = cmp.Or(state.Closed, s.in.Sequence) })
	case s.in.Sequence == b.opening.Sequence:
	case s.in.Event.Source == b.opening.Event.Source && s.in.Event.ID == b.opening.Event.ID && fingerprint(opened) == fingerprint(b.opening.Data):
		s.result.Receipt.Effect = events.Duplicate
		return nil
	default:
		return events.AlreadyOpen.Errorf("the batch was opened at sequence %d; give a new batch a new id", b.opening.Sequence)
	}
	s.result.Receipt.Effect = events.Accepted
	return nil
}

func errNoBatch(id string) error {
	return events.NotOpen.Errorf("the batch %q has not been opened; open it first, with %s or `gavel open --batch`", id, events.TypeBatchOpened)
}

func (s *step) openBatch(opened *events.BatchOpened) error {
	l := s.ledger
	in := s.in
	// Preparing a review without items checks the settings, and fills in their defaults.
	model, err := l.engine.prepare(l.rulebook, l.rulebook.Pipelines[in.Key.Pipeline], &events.Opened{Settings: opened.Settings})
	if err != nil {
		return err
	}
	// Without an expected count, a batch could pass although the limits refused some of its reviews.
	if model.limited() && opened.Reviews == 0 {
		return events.Invalid.Errorf("this pipeline has limits, so a batch must say how many reviews it has; set reviews, or give --reviews")
	}
	b := &Batch{opening: in, settings: opened.Settings, rulebook: l.rulebook}
	b.state.Sequences = slices.DeleteFunc([]uint64{l.rulebookFrom, in.Sequence}, func(sequence uint64) bool { return sequence == 0 })
	b.state.Progress = events.Batch{
		Pipeline: in.Key.Pipeline, Batch: in.Batch, Title: clip(cmp.Or(opened.Title, in.Batch), events.MaxNameBytes),
		Policy: model.policy.Name, Expected: opened.Reviews,
		Gates: map[events.Gate]int{events.GatePass: 0, events.GateFail: 0, events.GateNone: 0}, Outcomes: map[string]int{},
		OpenedAt: in.Time, Deadline: in.Time.Add(time.Duration(model.settings.Timeout)),
	}
	l.batches[b.Key()] = b
	s.changeBatch(b, func(state *BatchState) {
		for _, name := range model.settings.Judges {
			state.judge(name)
		}
	})
	l.takeErasedCounts(b)
	if b.Finished() {
		s.emitSummary(b)
	}
	s.result.Receipt.Effect = events.Accepted
	return nil
}

// checkJoinable returns an error if the input cannot open a review in the batch.
func (b *Batch) checkJoinable(in *Input) error {
	switch p := &b.state.Progress; {
	case !in.Time.Before(p.Deadline):
		return events.Late.Errorf("the deadline of the batch %q has passed; open a new batch", p.Batch)
	case b.state.Closed != 0 && b.state.Closed < in.Sequence:
		return events.Late.Errorf("the batch %q is sealed or full, with %d reviews; check the review's id, or open a new batch", p.Batch, p.Reviews)
	}
	return nil
}

// updateBatch changes the batch that the step's review is in, if any.
func (s *step) updateBatch(change func(*BatchState)) {
	if id := s.review.batch; id != "" {
		s.changeBatch(s.ledger.batchAt(s.in, id), change)
	}
}

// changeBatch makes a change, checks the deadline, and emits the summary once nothing is left to wait for.
func (s *step) changeBatch(b *Batch, change func(*BatchState)) {
	if b == nil || b.Finished() || s.in.Sequence <= b.restored {
		return
	}
	state := &b.state
	p := &b.state.Progress
	change(state)
	state.Through = s.in.Sequence
	state.Expired = state.Expired || !s.in.Time.Before(p.Deadline)
	if state.Expired || p.Expected > 0 && p.Reviews == p.Expected {
		state.Closed = cmp.Or(state.Closed, s.in.Sequence)
	}
	if !slices.Contains(s.result.Batches, b) {
		s.result.Batches = append(s.result.Batches, b)
	}
	if state.Closed == 0 || p.Decided < p.Reviews {
		return
	}
	p.FinishedAt = s.in.Time
	p.Trigger = events.TriggerAll
	if state.Expired {
		p.Trigger = events.TriggerTimeout
	}
	s.emitSummary(b)
}

func (s *step) emitSummary(b *Batch) {
	p := &b.state.Progress
	s.result.Outputs = append(s.result.Outputs, Output{ID: b.opening.name() + "-batch", Key: b.Key(), Time: p.FinishedAt, Data: p})
}

func (state *BatchState) decided(d *events.Decision) {
	p := &state.Progress
	p.Decided++
	p.Gates[d.Gate]++
	p.Outcomes[d.Outcome]++
	if d.Degraded {
		p.Degraded++
	}
	for _, judge := range d.Judges {
		if judge.Status != events.Counted {
			state.judge(judge.Judge).Missing++
		}
		// Judges are counted as heard when their verdicts arrive. A person sends an answer instead, so count that here.
		if judge.Judge == PersonSeat && judge.Status != events.Missing {
			state.judge(PersonSeat).Heard++
		}
	}
}

// judge returns a judge's counts, and adds the judge if it is new. Once there are MaxSeats judges, a new one's counts are discarded.
func (state *BatchState) judge(name string) *events.BatchJudge {
	judges := &state.Progress.Judges
	i := slices.IndexFunc(*judges, func(j events.BatchJudge) bool { return strings.EqualFold(j.Judge, name) })
	if i >= 0 {
		return &(*judges)[i]
	}
	if len(*judges) == events.MaxSeats {
		return new(events.BatchJudge)
	}
	*judges = append(*judges, events.BatchJudge{Judge: name})
	return &(*judges)[len(*judges)-1]
}
