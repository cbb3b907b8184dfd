package consumer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

const verdictBytes = 100 << 10

var longVote = &events.Verdict{Verdict: "yes", Reasoning: strings.Repeat("x", verdictBytes)}

// received returns how many bytes a worker gets from the server for some work, up to the commit that follows it.
func (r *rig) received(w *worker, work func()) uint64 {
	r.settle()
	before := w.conn.Stats().InBytes
	work()
	r.settle()
	return w.conn.Stats().InBytes - before
}

func TestReplacedVerdictsAreNotReadAgain(t *testing.T) {
	r := newRig(t)
	r.budget = 4 * verdictBytes
	r.configure(seats(3, time.Hour))
	w := r.start()
	for i := range 20 {
		r.put("r", "j0", fmt.Sprint(i), longVote)
	}
	for _, work := range []func(){
		func() { r.vote("r", "j1") },
		func() { r.vote("r", "j2") },
		func() { r.ok(r.Label(r.ctx, pipe, "r", "yes")) },
	} {
		// The decision is the worker's own output, so it is not among these bytes.
		if bytes := r.received(w, work); bytes > verdictBytes {
			t.Errorf("a small event made the worker read %d bytes", bytes)
		}
	}
	r.expect("r", events.TriggerAll, 3)
}

func TestAChainOfAttemptsIsNotReadForEachAttempt(t *testing.T) {
	const attempts = 12
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	w := r.start()
	var keys []aggregate.Key
	latest := ""
	attempt := func() {
		review := fmt.Sprint("a", len(keys))
		r.put(review, events.SenderPipeline, "open", &events.Opened{Revision: review, Supersedes: latest})
		r.put(review, "j0", "vote", longVote)
		keys = append(keys, aggregate.Key{Pipeline: pipe, Review: review})
		latest = review
	}
	for range attempts - 1 {
		attempt()
	}
	if bytes := r.received(w, attempt); bytes > 2*verdictBytes {
		t.Errorf("one more attempt made the worker read %d bytes", bytes)
	}

	reader := natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(t)
	before := r.conn.Stats().InBytes
	statuses := natstest.Must(reader.Statuses(r.ctx, keys))(t)
	if bytes := r.conn.Stats().InBytes - before; bytes > 2*attempts*verdictBytes {
		t.Errorf("the statuses of %d attempts took %d bytes", attempts, bytes)
	}
	for i, status := range statuses {
		if status.Key != keys[i] || status.Gate != events.GatePass || (status.SupersededBy == "") != (i == attempts-1) {
			t.Errorf("attempt %d is %+v", i, status.Summary)
		}
	}
}

func TestStatusesLeavesOutOnlyTheReviewThatIsBeingRemoved(t *testing.T) {
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	r.start()
	var keys []aggregate.Key
	var sequences []uint64
	for _, review := range []string{"a", "b", "c", "d"} {
		keys = append(keys, aggregate.Key{Pipeline: pipe, Review: review})
		sequences = append(sequences, r.vote(review, "j0"))
	}
	r.settle()
	r.ok(r.stream(r.ns.LogStream()).DeleteMsg(r.ctx, sequences[1]))
	reader := natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(t)
	for i, status := range natstest.Must(reader.Statuses(r.ctx, keys))(t) {
		if (status == nil) != (i == 1) {
			t.Errorf("the status of %s is %+v", keys[i].Review, status)
		}
	}
}
