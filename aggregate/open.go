package aggregate

import (
	"cmp"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// open handles an event for a review that does not exist. A refused event opens nothing.
func (s *step) open() error {
	switch data := s.in.Data.(type) {
	case *events.Opened:
		return s.openExplicitly(data)
	case *events.Verdict:
		return s.openByVerdict(data)
	default:
		return events.NotOpen.Errorf("the review has not been opened; check its id and its pipeline")
	}
}

func (s *step) openExplicitly(opened *events.Opened) error {
	r, err := s.draft(s.inheritSettings(opened))
	if err == nil {
		err = s.checkEarlier()
	}
	if err == nil {
		err = s.checkLimits(r)
	}
	if err != nil {
		return err
	}
	s.begin(r)
	s.accept()
	s.supersedeEarlier()
	// Inherited votes may be enough.
	switch trigger := r.closingTrigger(); {
	case r.nothingToJudge():
		s.conclude(events.TriggerAll)
	case trigger != "" && lists.Count(r.seats, unheard) < len(r.seats):
		s.endWait(trigger)
	case r.settings.AskJudges:
		s.askJudges()
	}
	return nil
}

func (s *step) openByVerdict(verdict *events.Verdict) error {
	// A restore skips this check, because a batch's review is restored under the batch's rulebook, which may not be the one that applied here.
	if !s.ledger.restoring && s.ledger.rulebook.Pipelines[s.in.Key.Pipeline].Open == OpenExplicit {
		return events.NotOpen.Errorf("the review has not been opened, and this pipeline has open: explicit; send %s first", events.TypeOpened)
	}
	r, err := s.draft(&events.Opened{Revision: verdict.Revision, Batch: verdict.Batch})
	if err != nil {
		return err
	}
	if r.itemised {
		return events.NotOpen.Errorf("the review has not been opened, and a %s review needs its items; send %s first", r.policy.Name, events.TypeOpened)
	}
	ballot, err := r.admit(s.in.Sender, verdict)
	if err == nil {
		err = s.checkLimits(r)
	}
	if err != nil {
		return err
	}
	s.begin(r)
	return s.count(ballot)
}

// draft prepares a review under the settings of its batch, or else its pipeline's. It changes nothing.
func (s *step) draft(opened *events.Opened) (*Review, error) {
	l := s.ledger
	name := s.in.Key.Pipeline
	if opened.Batch == "" {
		r, err := l.engine.prepare(l.rulebook, l.rulebook.Pipelines[name], opened)
		if err != nil {
			return nil, err
		}
		r.startTime(s.in.Time, time.Time{})
		if l.rulebookFrom != 0 {
			r.basis = []uint64{l.rulebookFrom}
		}
		return r, nil
	}
	b := l.batchAt(s.in, opened.Batch)
	if b == nil {
		return nil, errNoBatch(opened.Batch)
	}
	if opened.Timeout != 0 {
		return nil, events.Invalid.Errorf("timeout is set, but a review in a batch has the batch's deadline; leave it out")
	}
	if err := b.checkJoinable(s.in); err != nil {
		return nil, err
	}
	pipeline := b.rulebook.Pipelines[name]
	pipeline.Settings = overlay(pipeline.Settings, b.settings)
	r, err := l.engine.prepare(b.rulebook, pipeline, opened)
	if err != nil {
		return nil, err
	}
	r.startTime(s.in.Time, b.state.Progress.Deadline)
	r.basis = slices.Clip(b.state.Sequences)
	return r, nil
}

func (s *step) begin(r *Review) {
	r.key = s.in.Key
	r.attempt = s.in.name()
	r.openedAt = s.in.Time
	r.title = cmp.Or(r.opened.Title, r.key.Review)
	r.previous = r.opened.Previous
	r.revision = r.opened.Revision
	r.batch = r.opened.Batch
	s.review = r
	s.ledger.reviews[r.key] = r
	s.countOpened()
	s.updateBatch(func(state *BatchState) { state.Progress.Reviews++ })
}

// prepare validates what a review would be opened with, and returns it with no history.
func (e *Engine) prepare(book *Rulebook, pipeline Pipeline, opened *events.Opened) (*Review, error) {
	if field := firstSet(opened.Settings); pipeline.Locked && field != "" {
		return nil, events.Invalid.Errorf("this pipeline is locked, so an opened event may not set %s; send only title, items, context and previous", field)
	}
	if err := checkRuleKept(pipeline.Settings, opened.Settings); err != nil {
		return nil, err
	}
	settings := overlay(pipeline.Settings, opened.Settings)
	policy, err := e.policyInForce(book, settings.Policy)
	if err != nil {
		return nil, err
	}
	r := &Review{phase: Open, opened: opened, core: book.core(), policy: policy.Describe(), limits: pipeline.Limits}
	staging, err := r.configure(policy, settings)
	quorumStated := settings.Quorum != 0
	if err == nil && e.adjust != nil {
		adjusted := e.adjust(r.settings)
		quorumStated = quorumStated || adjusted.Quorum != 0 && adjusted.Quorum != r.settings.Quorum
		staging, err = r.configure(policy, adjusted)
	}
	if err == nil {
		r.rule, err = compileRule(r.settings.Rule)
	}
	if err != nil {
		return nil, err
	}
	if err := checkItems(opened.Items); err != nil {
		return nil, err
	}
	r.rules, err = policy.Open(Brief{
		Settings: r.settings, Items: opened.Items, Context: opened.Context, Changes: opened.Changes,
		QuorumStated: quorumStated, Locked: pipeline.Locked,
	})
	if err != nil {
		return nil, err
	}
	if _, ok := r.rules.(Forecaster); !ok && r.settings.Close == events.CloseCertain {
		return nil, events.Invalid.Errorf("close: certain does not apply to the %s policy; use all or quorum", r.policy.Name)
	}
	if itemizer, ok := r.rules.(Itemizer); ok {
		r.itemised = true
		r.pending = itemizer.Pending()
	}
	r.seats = slices.Repeat([]Seat{{Status: events.Missing}}, seatCount(r.settings))
	for i, name := range r.settings.Judges {
		r.seats[i].Judge = name
	}
	if len(staging.Stages) > 0 {
		err = r.startStages(staging, quorumStated)
	}
	return r, err
}

// configure gives the review its settings, with their defaults and the seats that its stages name.
func (r *Review) configure(policy Policy, settings events.Settings) (Staging, error) {
	staging, err := stagingOf(policy, settings.Params)
	if err == nil {
		settings, err = staging.seat(settings)
	}
	if err == nil {
		r.settings, err = withDefaults(settings, r.policy)
	}
	return staging, err
}

func checkItems(items []events.Item) error {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if seen[item.ID] {
			return events.Invalid.Errorf("items has the id %q twice; give each item its own", item.ID)
		}
		seen[item.ID] = true
	}
	return nil
}

// nothingToJudge reports whether the review is on items, and none of them is pending.
func (r *Review) nothingToJudge() bool { return r.itemised && len(r.pending) == 0 }
