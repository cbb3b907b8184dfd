package consumer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// voteOnAll has one judge go through the reviews r0, r1 and so on.
func (r *rig) voteOnAll(reviews int, judge, batch string) {
	r.t.Helper()
	for i := range reviews {
		r.put(fmt.Sprint("r", i), judge, "vote", &events.Verdict{Verdict: "yes", Batch: batch})
	}
}

func TestReviewsBeyondTheBudgetAreShedAndLoseNoVote(t *testing.T) {
	const reviews = 300
	r := newRig(t)
	r.budget = 32 << 10
	r.configure(seats(3, time.Hour))
	w := r.start()
	r.voteOnAll(reviews, "j0", "")
	r.settle()
	r.eventually(func() error {
		if cached := w.Cached(); cached > r.budget || cached == 0 {
			return fmt.Errorf("%d bytes are in memory", cached)
		}
		return nil
	})
	r.voteOnAll(reviews, "j0", "")
	r.voteOnAll(reviews, "j1", "")
	r.voteOnAll(reviews, "j2", "")
	r.decidedOnce(reviews)
	r.checkReplay()
	if r.ok(w.stop()); w.Cached() != 0 {
		t.Errorf("a stopped worker accounts for %d bytes", w.Cached())
	}
}

func TestACrashAfterCompleteReviewsWentAheadCountsEachOnce(t *testing.T) {
	const reviews = 200
	r := newRig(t)
	r.ok(r.start().stop())
	r.put("night", events.SenderPipeline, "open", &events.BatchOpened{Settings: seats(1, time.Hour), Reviews: reviews})
	r.open("waiting", seats(2, time.Hour))
	r.vote("waiting", "j0")
	r.voteOnAll(reviews, "j0", "night")

	// Only a whole commit writes an open review's record.
	trap := natstest.NewTrap(t, `"review":"waiting"`)
	w := r.launch(trap.Option())
	<-trap.Sprung
	r.start()
	r.vote("waiting", "j1")
	r.expect("waiting", events.TriggerAll, 2)
	trap.Release()
	w.kill()
	if got := r.send("r0", "j0", "again", "no"); got != "late" {
		t.Errorf("a verdict on a complete review is %s", got)
	}
	r.decidedOnce(reviews + 1)
	batch := natstest.Must(natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(t).Batch(r.ctx, pipe, "night"))(t)
	if batch.Reviews != reviews || batch.Decided != reviews {
		t.Errorf("the batch is %+v", batch)
	}
	r.checkReplay()
}
