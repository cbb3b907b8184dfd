package logreader_test

import (
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/natstest"
)

type rig struct {
	*logreader.Stream
	t      *testing.T
	ctx    context.Context
	server *natstest.Server
	js     jetstream.JetStream
	stream jetstream.Stream
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, ctx: natstest.Context(t), server: natstest.Start(t, "")}
	r.js = natstest.Must(jetstream.New(natstest.Connect(t, r.server.URL())))(t)
	r.stream = natstest.Must(r.js.CreateStream(r.ctx, jetstream.StreamConfig{Name: "S", Subjects: []string{"s.*"}}))(t)
	r.Stream = logreader.Open(r.js, "S")
	return r
}

func (r *rig) add(subject string, count, size int) {
	for range count {
		natstest.Must(r.js.PublishAsync(subject, make([]byte, size), jetstream.WithStallWait(time.Minute)))(r.t)
	}
	<-r.js.PublishAsyncComplete()
}

func (r *rig) sequences(entries iter.Seq2[logreader.Entry, error]) (sequences []uint64) {
	for entry, err := range entries {
		sequences = append(sequences, natstest.Must(entry, err)(r.t).Sequence)
	}
	return sequences
}

func span(first, last uint64) (sequences []uint64) {
	for ; first <= last; first++ {
		sequences = append(sequences, first)
	}
	return sequences
}

func TestScanKeepsToItsFilterAndItsBounds(t *testing.T) {
	r := newRig(t)
	r.add("s.a", 3, 1)
	r.add("s.b", 3, 1)
	for _, c := range []struct {
		filter     string
		start, end uint64
		want       []uint64
	}{
		{"s.*", 0, math.MaxUint64, span(1, 6)}, {"s.*", 2, 4, span(2, 4)}, {"s.a", 2, 6, span(2, 3)},
		{"s.b", 1, 3, nil}, {"s.c", 1, 6, nil}, {"s.*", 7, 9, nil}, {"s.*", 1, 0, nil},
	} {
		if got := r.sequences(r.Scan(r.ctx, c.filter, c.start, c.end)); !slices.Equal(got, c.want) {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestScanGoesOnPastOnePullsCountAndBytes(t *testing.T) {
	r := newRig(t)
	r.add("s.a", 2100, 1)
	r.add("s.a", 20, 1_000_000)
	if got := r.sequences(r.Scan(r.ctx, "s.a", 1, math.MaxUint64)); !slices.Equal(got, span(1, 2120)) {
		t.Errorf("got %d messages", len(got))
	}
}

func TestASlowReaderOfABacklogIsNotSentMoreThanItCanHold(t *testing.T) {
	r := newRig(t)
	const backlog = 12_000
	r.add("s.a", backlog, 1)
	conn := r.js.Conn()
	for entry, err := range r.Scan(r.ctx, "s.a", 1, math.MaxUint64) {
		if natstest.Must(entry, err)(t).Sequence%100 == 0 {
			natstest.Must(r.Get(r.ctx, 1))(t)
		}
	}
	if err := conn.LastError(); err != nil {
		t.Error(err)
	}
}

func TestThroughEndsIfItsLastMessageHasBeenRemoved(t *testing.T) {
	r := newRig(t)
	r.add("s.a", 3, 1)
	natstest.Must(0, r.stream.DeleteMsg(r.ctx, 3))(t)
	if got := r.sequences(r.Through(r.ctx, "s.a", 1, 3)); !slices.Equal(got, span(1, 2)) {
		t.Errorf("got %v", got)
	}
}

// A worker holds its timers back while anything is pending.
func TestMessagesThatAreRemovedDoNotStayPending(t *testing.T) {
	r := newRig(t)
	r.add("s.a", 3, 1)
	trap := natstest.NewTrap(t, "CONSUMER.MSG.NEXT")
	held := logreader.Open(natstest.Must(jetstream.New(natstest.Connect(t, r.server.URL(), trap.Option())))(t), "S")
	go func() {
		defer trap.Release()
		<-trap.Sprung
		if err := r.stream.Purge(r.ctx); err != nil {
			t.Error(err)
		}
	}()
	if got := r.sequences(held.Scan(r.ctx, "s.a", 1, 3)); got != nil {
		t.Errorf("got %v", got)
	}
}

func TestFollowMissesAndRepeatsNothingWhenItsConsumerIsLost(t *testing.T) {
	r := newRig(t)
	r.add("s.a", 2, 1)
	var got []uint64
	for batch, err := range r.Follow(r.ctx, "s.a", logreader.Next) {
		for _, entry := range natstest.Must(batch, err)(t).Entries {
			got = append(got, entry.Sequence)
		}
		if len(got) >= 4 {
			break
		}
		if r.stream = natstest.Must(r.js.Stream(r.ctx, "S"))(t); r.stream.CachedInfo().State.LastSeq >= batch.Resume {
			continue
		}
		if len(got) == 2 {
			for name := range r.stream.ConsumerNames(r.ctx).Name() {
				natstest.Must(0, r.stream.DeleteConsumer(r.ctx, name))(t)
			}
		}
		r.add("s.a", 2, 1)
	}
	if !slices.Equal(got, span(3, 6)) {
		t.Errorf("got %v", got)
	}
}

func TestASendersHeadersDoNotPassForTheServers(t *testing.T) {
	r := newRig(t)
	header := nats.Header{"Status": {"408"}, "Nats-Sequence": {"9"}, "Nats-Subject": {"s.b"}}
	natstest.Must(r.js.PublishMsg(r.ctx, &nats.Msg{Subject: "s.a", Header: header}))(t)
	byGet, byLast := natstest.Must(r.Get(r.ctx, 1))(t), natstest.Must(r.Last(r.ctx, "s.*"))(t)
	var scanned logreader.Entry
	for entry, err := range r.Scan(r.ctx, "s.a", 1, 1) {
		scanned = natstest.Must(entry, err)(t)
	}
	for _, entry := range []logreader.Entry{byGet, byLast, scanned} {
		if entry.Sequence != 1 || entry.Subject != "s.a" || !entry.Time.Equal(byGet.Time) || len(entry.Header) != len(header) {
			t.Errorf("got %+v", entry)
		}
	}
}

func TestAMissingMessageIsNotAMissingStream(t *testing.T) {
	r := newRig(t)
	if _, err := r.Get(r.ctx, 1); !errors.Is(err, logreader.ErrNotFound) {
		t.Errorf("a missing message: %v", err)
	}
	if _, err := logreader.Open(r.js, "gone").Last(r.ctx, "s.a"); !errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, logreader.ErrNotFound) {
		t.Errorf("a missing stream: %v", err)
	}
}
