package retention

import (
	"context"
	"maps"
	"math"
	"strings"
	"sync/atomic"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Member is the id of a review or of a batch, whether or not anything has opened it.
type Member struct {
	aggregate.Key
	Batch bool
}

func membersOf(in *aggregate.Input) (members []Member) {
	for _, key := range in.Keys() {
		members = append(members, Member{Key: key})
	}
	if in.Batch != "" {
		members = append(members, Member{aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}, true})
	}
	return members
}

// group is a set of related reviews and batches, with every log entry that names one of them. That includes refused and
// duplicate entries: if one were left behind, it could reopen a review the next time that the log is read from the start.
type group struct {
	members []Member
	store.Places
	kept atomic.Bool
	// gone is created when the removal is confirmed, and closed when it is done. Only the partition's loop uses the field.
	gone chan struct{}
}

// gather builds groups from the committed entries that are older than the cutoff. It marks a group as kept if a later
// entry names one of its members. It returns the log sequence that it has read up to.
func (s *sweep) gather(ctx context.Context) (end uint64, err error) {
	end, err = s.Log.SequenceOfLast(ctx, s.LogFilter(s.Partition))
	if err != nil {
		return 0, err
	}
	var unused uint64 // The sequence of a rulebook that no entry has followed yet.
	young := false    // Set at the first entry that is too recent to remove. No entry is gathered after that.
	ledger := aggregate.New().Ledger()
	for entry, err := range s.Log.Through(ctx, s.LogFilter(s.Partition), 1, end) {
		if err != nil {
			return 0, err
		}
		in := s.Parse(entry, s.Partition)
		edits := ledger.Rulebook().Edits
		if in.IsRulebook() {
			if _, err := ledger.Apply(in); err != nil {
				return 0, err
			}
		}
		// A rulebook that the core ignores does not replace the one before it, and is removed like any stray message.
		inForce := ledger.RulebookSequence() == in.Sequence
		if inForce && unused != 0 && in.Sequence <= s.committed {
			s.all = append(s.all, &group{Places: store.Places{Log: []uint64{unused}}})
		}
		young = young || in.Sequence > s.committed || !in.Time.Before(s.cutoff)
		if !young && len(s.groups)+len(s.all) >= s.limit {
			young = true
			s.full = true
		}
		unused = 0
		switch {
		case young && len(s.groups) == 0:
			return end, nil
		case young || !s.expired(in.Key.Pipeline, in.Time):
			s.keep(in)
		case inForce && !maps.Equal(edits, ledger.Rulebook().Edits):
			// This rulebook records an administrator's change, so it is kept for the settings history.
		case inForce:
			unused = in.Sequence
		default:
			s.add(in)
		}
	}
	return end, nil
}

func (s *sweep) keep(in *aggregate.Input) {
	for _, m := range membersOf(in) {
		if g := s.groups[m]; g != nil {
			g.kept.Store(true)
		}
	}
}

// add puts an entry in its group, and joins the groups that it links.
func (s *sweep) add(in *aggregate.Input) {
	members := membersOf(in)
	var largest *group
	for _, m := range members {
		if g := s.groups[m]; g != nil && (largest == nil || len(g.members) > len(largest.members)) {
			largest = g
		}
	}
	if largest == nil {
		largest = &group{}
		s.all = append(s.all, largest)
	}
	largest.Log = append(largest.Log, in.Sequence)
	for _, m := range members {
		other := s.groups[m]
		joining := []Member{m}
		if other == largest {
			continue
		}
		if other != nil {
			joining = other.members
			largest.Log = append(largest.Log, other.Log...)
			*other = group{}
		}
		for _, m := range joining {
			s.groups[m] = largest
			largest.members = append(largest.members, m)
		}
	}
}

// gatherNotices gives each group its notices. A refusal belongs to no group, and is removed once it is old enough.
func (s *sweep) gatherNotices(ctx context.Context) error {
	for entry, err := range s.Notices.Scan(ctx, s.NS.Filter("*", ""), 1, math.MaxUint64) {
		if err != nil {
			return err
		}
		tokens := strings.Split(entry.Subject, ".")
		expired := entry.Sequence < s.neededNotice && entry.Time.Before(s.cutoff)
		if !expired && len(s.groups) == 0 {
			return nil
		}
		if len(tokens) < 4 || s.PartitionOf(tokens[2]) != s.Partition {
			continue
		}
		if tokens[1] == "amended" && store.ReadErased(entry) != nil {
			continue // it stays for as long as the tombstone does
		}
		expired = expired && s.expired(tokens[2], entry.Time)
		if tokens[1] == "refused" {
			// The notice is how removeOverLimit finds a refused entry, so it stays until that entry is committed.
			refusal, _, overLimit := readOverLimit(entry)
			needed := overLimit && refusal.Sequence > s.committed
			if expired && !needed && len(s.all) < 2*s.limit {
				s.all = append(s.all, &group{Places: store.Places{Notices: []uint64{entry.Sequence}}})
			}
			continue
		}
		key := aggregate.Key{Pipeline: tokens[2], Review: events.Unescape(tokens[len(tokens)-1])}
		if g := s.groups[Member{key, tokens[1] == "batch"}]; g != nil && expired {
			g.Notices = append(g.Notices, entry.Sequence)
		} else if g != nil {
			g.kept.Store(true)
		}
	}
	return nil
}

// examine finds the groups' records and decisions. It marks a group as kept if a member is unfinished, undelivered or decided too recently.
func (s *sweep) examine(ctx context.Context, groups []*group) error {
	members := lists.FlatMap(groups, func(g *group) []Member { return g.members })
	found, err := store.FetchAll(ctx, members, s.examineMember)
	for i, member := range found {
		g := s.groups[members[i]]
		g.Add(member.Places)
		if member.needed {
			g.kept.Store(true)
		}
	}
	return err
}

// examined says where a member's record and decision are, and whether it is still needed.
type examined struct {
	store.Places
	needed bool
}

func (s *sweep) examineMember(ctx context.Context, m Member) (e examined, err error) {
	if m.Batch {
		r, err := s.BatchRecord(ctx, m.Key)
		if err != nil || r.Revision == 0 {
			return e, err
		}
		e.Records = []store.RecordRef{{Subject: s.BatchSubject(m.Key), Revision: r.Revision}}
		e.needed = r.State.Progress.Trigger == ""
		return e, nil
	}
	r, err := s.Record(ctx, m.Key)
	if err != nil || r.Revision == 0 {
		return e, err
	}
	e.Records = []store.RecordRef{{Subject: s.RecordSubject(m.Key), Revision: r.Revision}}
	decision, err := s.Decisions.Last(ctx, s.NS.Decision(m.Pipeline, m.Review))
	if err == nil {
		e.Decisions = []uint64{decision.Sequence}
		e.Pipelines = []string{m.Pipeline}
	}
	undelivered := decision.Sequence >= s.neededDecision
	e.needed = r.Summary.Phase != aggregate.Finished || undelivered || !s.expired(m.Pipeline, decision.Time)
	return e, logreader.IgnoreNotFound(err)
}
