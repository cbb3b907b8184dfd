package store

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func newStore(t *testing.T) Store {
	t.Parallel()
	js := natstest.Must(jsapi.New(natstest.Connect(t, natstest.Start(t, "").URL())))(t)
	return New(js, natstest.Must(Config{Partitions: 7}.Provision(t.Context(), js))(t))
}

func put(t *testing.T, s Store, subject string) uint64 {
	t.Helper()
	return natstest.Must(s.JS.Publish(t.Context(), subject, []byte("{}")))(t).Sequence
}

func has(t *testing.T, stream *logreader.Stream, sequence uint64) bool {
	t.Helper()
	return natstest.Must(stream.Has(t.Context(), sequence))(t)
}

func TestPartitionOfAgreesWithTheServer(t *testing.T) {
	s := newStore(t)
	for i := range 50 {
		pipeline := fmt.Sprint("team-", i)
		sequence := put(t, s, s.NS.In(pipeline, "judge"))
		if last := natstest.Must(s.Log.SequenceOfLast(t.Context(), s.LogFilter(s.PartitionOf(pipeline))))(t); last != sequence {
			t.Errorf("%s is not in partition %d", pipeline, s.PartitionOf(pipeline))
		}
	}
}

func TestARecordIsWoundBackToAnyPosition(t *testing.T) {
	r := Record{Gaps: []byte{3, 1, 0x80, 1}}
	for through, want := range map[uint64][]uint64{2: nil, 3: {3}, 131: {3, 4}, 132: {3, 4, 132}, math.MaxUint64: {3, 4, 132}} {
		if got := r.Sequences(through); !slices.Equal(got, want) {
			t.Errorf("through %d: got %v, want %v", through, got, want)
		}
	}
}

func TestAStaleOwnerCommitsNothing(t *testing.T) {
	s := newStore(t)
	w := natstest.Must(NewWriter(s.JS.Conn()))(t)
	defer w.Close()
	var stale Checkpoint
	err := s.PutCheckpoint(t.Context(), w, 0, &stale)
	claim := stale
	if err := errors.Join(err, s.PutCheckpoint(t.Context(), w, 0, &claim)); err != nil {
		t.Fatal(err)
	}
	key := aggregate.Key{Pipeline: "p", Review: "r"}
	for _, c := range []struct {
		checkpoint Checkpoint
		want       error
	}{{stale, errTaken}, {claim, nil}} {
		err := s.Commit(t.Context(), w, 0, &Commit{Checkpoint: c.checkpoint, Records: []Record{{Summary: aggregate.Summary{Key: key}}}})
		stored := natstest.Must(s.Record(t.Context(), key))(t).Revision != 0
		if !errors.Is(err, c.want) || stored != (c.want == nil) {
			t.Errorf("at revision %d: got %v, and the record is stored: %t", c.checkpoint.Revision, err, stored)
		}
	}
}

func TestANewOwnerFinishesOnlyARemovalThatWasConfirmedOrBegun(t *testing.T) {
	for name, c := range map[string]struct {
		from                     Checkpoint
		begun, partLost, removed bool
	}{
		"announced":                      {from: Checkpoint{Position: 9, Removal: "an earlier one"}},
		"confirmed":                      {from: Checkpoint{Position: 9, Removal: "run"}, removed: true},
		"confirmed, and half withdrawn":  {from: Checkpoint{Position: 9, Removal: "run"}, partLost: true},
		"announced, and the bucket lost": {},
		"begun, and the bucket lost":     {begun: true, removed: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStore(t)
			ctx := t.Context()
			r := &Removal{Run: "run", Places: Places{Decisions: []uint64{put(t, s, s.NS.Decision("p", "r"))}, Pipelines: []string{"p"}}}
			for range 201 { // more than one message lists
				r.Log = append(r.Log, put(t, s, s.NS.In("p", "judge")))
			}
			err := s.Announce(ctx, 0, r)
			if c.begun {
				err = errors.Join(err, s.delete(ctx, s.Log, r.Log[0]))
			}
			if c.partLost {
				err = errors.Join(err, s.delete(ctx, s.Log, r.parts[1]))
			}
			if err := errors.Join(err, s.FinishRemovals(ctx, 0, c.from)); err != nil {
				t.Fatal(err)
			}
			if has(t, s.Log, r.Log[200]) == c.removed || has(t, s.Decisions, r.Decisions[0]) == c.removed {
				t.Errorf("want the entry and the decision removed: %t", c.removed)
			}
			deleted, accounts, err := s.Deletions(ctx)
			if counted := aggregate.CountRemoved(accounts).Total(); err != nil || counted != deleted {
				t.Errorf("%d decisions are deleted, and %d accounted for: %v", deleted, counted, err)
			}
			if natstest.Must(s.HasRemovals(ctx, 0))(t) {
				t.Error("the announcement is still there")
			}
		})
	}
}

func TestALateRemovalLeavesTheRecordOfAReusedID(t *testing.T) {
	s := newStore(t)
	key := aggregate.Key{Pipeline: "p", Review: "r"}
	old := RecordRef{Subject: s.RecordSubject(key), Revision: put(t, s, s.RecordSubject(key))}
	later := put(t, s, old.Subject)
	if err := s.Finish(t.Context(), &Removal{Places: Places{Records: []RecordRef{old}}}); err != nil || !has(t, s.Bucket, later) {
		t.Fatalf("the later record has gone: %v", err)
	}
	if err := s.PurgeRecords(t.Context(), key); err != nil || has(t, s.Bucket, later) {
		t.Errorf("an erasure has left the record: %v", err)
	}
}

func TestNoRemovalStartsOnAStreamThatForbidsIt(t *testing.T) {
	s := newStore(t)
	if err := s.CheckDeletable(t.Context()); err != nil {
		t.Fatal(err)
	}
	config := natstest.Must(s.Info(t.Context(), s.Notices))(t).Config
	config.DenyDelete = true
	natstest.Must(s.JS.UpdateStream(t.Context(), config))(t)
	if err := s.CheckDeletable(t.Context()); err == nil || !strings.Contains(err.Error(), "GAVEL_NOTICES: it forbids deleting") {
		t.Errorf("got %v", err)
	}
}
