package consumer

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// member is a review's id or a batch's, whether or not anything has opened it.
type member struct {
	aggregate.Key
	batch bool
}

func membersOf(in *aggregate.Input) (members []member) {
	for _, key := range in.Keys() {
		members = append(members, member{Key: key})
	}
	if in.Batch != "" {
		members = append(members, member{aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}, true})
	}
	return members
}

// family is every entry that names any of its members, refused and repeated ones
// too: one that was left behind could open the review again when the log is next read.
type family struct {
	members []member
	remains
	kept atomic.Bool
	// gone is set once the removal is confirmed, and closed when it is done. Only the loop uses it.
	gone chan struct{}
}

// gather builds families from the entries up to committed that are older than the
// cutoff, and keeps those that a later entry names. It returns how far it has read.
func (s *sweep) gather(ctx context.Context, committed uint64) (end uint64, err error) {
	last, err := s.log.Last(ctx, s.logFilter(s.number))
	if err != nil {
		return 0, ignoreNotFound(err)
	}
	var unused uint64 // a rulebook that no entry has followed yet
	young := false
	settings := aggregate.New().Ledger()
	for entry, err := range s.log.Through(ctx, s.logFilter(s.number), 1, last.Sequence) {
		if err != nil {
			return 0, err
		}
		in := s.parse(entry, s.number)
		if in.IsRulebook() {
			if _, err := settings.Apply(in); err != nil {
				return 0, err
			}
		}
		// A record that the core ignores replaces nothing, and goes like any stray message.
		inForce := settings.RulebookSequence() == in.Sequence
		if inForce && unused != 0 && in.Sequence <= committed {
			s.all = append(s.all, &family{remains: remains{Log: []uint64{unused}}})
		}
		young = young || in.Sequence > committed || !in.Time.Before(s.cutoff)
		if !young && len(s.families)+len(s.all) >= s.limit {
			young, s.full = true, true
		}
		switch unused = 0; {
		case young && len(s.families) == 0:
			return last.Sequence, nil
		case young:
			s.keep(in)
		case inForce:
			unused = in.Sequence
		default:
			s.add(in)
		}
	}
	return last.Sequence, nil
}

func (s *sweep) keep(in *aggregate.Input) {
	for _, m := range membersOf(in) {
		if f := s.families[m]; f != nil {
			f.kept.Store(true)
		}
	}
}

// add puts an entry in its family, and joins the families that it links.
func (s *sweep) add(in *aggregate.Input) {
	members := membersOf(in)
	var largest *family
	for _, m := range members {
		if f := s.families[m]; f != nil && (largest == nil || len(f.members) > len(largest.members)) {
			largest = f
		}
	}
	if largest == nil {
		largest = &family{}
		s.all = append(s.all, largest)
	}
	largest.Log = append(largest.Log, in.Sequence)
	for _, m := range members {
		other, joining := s.families[m], []member{m}
		if other == largest {
			continue
		}
		if other != nil {
			joining, largest.Log = other.members, append(largest.Log, other.Log...)
			other.members, other.Log = nil, nil
		}
		for _, m := range joining {
			s.families[m], largest.members = largest, append(largest.members, m)
		}
	}
}

// gatherNotices gives each family its notices. A refusal belongs to none, and goes by its own age.
func (s *sweep) gatherNotices(ctx context.Context) error {
	for entry, err := range logreader.Open(s.js, s.ns.NoticeStream()).Scan(ctx, s.ns.Filter("*", ""), 1, math.MaxUint64) {
		if err != nil {
			return err
		}
		tokens := strings.Split(entry.Subject, ".")
		expired := entry.Sequence < s.neededNotice && entry.Time.Before(s.cutoff)
		if !expired && len(s.families) == 0 {
			return nil
		}
		if len(tokens) < 4 || s.partitionOf(tokens[2]) != s.number {
			continue
		}
		if tokens[1] == "refused" {
			if expired && len(s.all) < 2*s.limit {
				s.all = append(s.all, &family{remains: remains{Notices: []uint64{entry.Sequence}}})
			}
			continue
		}
		key := aggregate.Key{Pipeline: tokens[2], Review: events.Unescape(tokens[len(tokens)-1])}
		if f := s.families[member{key, tokens[1] == "batch"}]; f != nil && expired {
			f.Notices = append(f.Notices, entry.Sequence)
		} else if f != nil {
			f.kept.Store(true)
		}
	}
	return nil
}

// examine finds the families' records and decisions, and keeps a family that is unfinished or undelivered.
func (s *sweep) examine(ctx context.Context, families []*family) error {
	var members []member
	for _, f := range families {
		members = append(members, f.members...)
	}
	type state struct {
		record     doomedRecord
		decision   uint64
		unfinished bool
	}
	decisions := logreader.Open(s.js, s.ns.DecisionStream())
	states, err := fetchAll(ctx, members, func(ctx context.Context, m member) (state, error) {
		if m.batch {
			r, err := s.batchRecord(ctx, m.Key)
			return state{record: doomedRecord{s.batchSubject(m.Key), r.revision}, unfinished: r.State.Progress.Trigger == ""}, err
		}
		r, err := s.records(ctx, []aggregate.Key{m.Key})
		if err != nil || r[0].revision == 0 {
			return state{}, err
		}
		decision, err := decisions.Last(ctx, s.ns.Decision(m.Pipeline, m.Review))
		waits := decision.Sequence >= s.neededDecision || !decision.Time.Before(s.cutoff)
		return state{doomedRecord{s.recordSubject(m.Key), r[0].revision}, decision.Sequence, waits || r[0].Summary.Phase != aggregate.Finished}, ignoreNotFound(err)
	})
	for i, state := range states {
		f := s.families[members[i]]
		if state.record.Revision == 0 {
			continue
		}
		if f.Records = append(f.Records, state.record); state.unfinished {
			f.kept.Store(true)
		}
		if state.decision != 0 {
			f.Decisions = append(f.Decisions, state.decision)
		}
	}
	return err
}

func ignoreNotFound(err error) error {
	if errors.Is(err, logreader.ErrNotFound) {
		return nil
	}
	return err
}
