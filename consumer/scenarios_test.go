package consumer_test

// Each test here is a way in which another aggregator, or a user of JetStream, has gone wrong.

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

const soon = 500 * time.Millisecond

func TestAStoredReviewTimesOutAfterARestart(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, 3*soon))
	w := r.start()
	r.send("r", "j0", "1", "yes")
	r.ok(w.stop())
	r.start()
	r.expect("r", events.TriggerTimeout, 1)
	r.decidedOnce(1)
}

func TestADeadlineDuringASlowWriteStillDecides(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, soon))
	trap := natstest.NewTrap(t, `"summary"`)
	r.start(trap.Option())
	first := r.vote("r", "j0")
	<-trap.Sprung
	r.outlast(first, soon)
	trap.Release()
	r.expect("r", events.TriggerTimeout, 1)
}

func TestAHundredVerdictsAtOnceOverSeveralWorkersAllCount(t *testing.T) {
	r := newRig(t)
	r.configure(seats(100, time.Hour))
	r.launch()
	r.launch()
	r.launch()
	r.voteAtOnce("r", 100)
	r.expect("r", events.TriggerAll, 100)
	r.decidedOnce(1)
}

func (r *rig) voteAtOnce(review string, judges int) {
	var group sync.WaitGroup
	for i := range judges {
		group.Go(func() {
			if err := r.Submit(r.ctx, pipe, review, events.Verdict{Judge: fmt.Sprint("j", i), Verdict: "yes"}); err != nil {
				r.t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestTimeoutAndRecoveryTogetherGiveOneDecision(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, soon))
	trap := natstest.NewTrap(t, `{"pipeline":"p","review":"r"}`)
	r.start(trap.Option())
	r.vote("r", "j0")
	<-trap.Sprung
	r.start()
	trap.Release()
	r.expect("r", events.TriggerTimeout, 1)
	r.decidedOnce(1)
}

func TestAWorkerPausedBeforeItPublishesAddsNoSecondDecision(t *testing.T) {
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	trap := natstest.NewTrap(t, "gavel.decision.")
	paused := r.start(trap.Option())
	r.vote("r", "j0")
	<-trap.Sprung
	r.start()
	r.expect("r", events.TriggerAll, 1)
	attempts := natstest.Must(r.conn.SubscribeSync(r.ns.Decision(pipe, "r")))(t)
	r.ok(r.conn.Flush())
	trap.Release()
	natstest.Must(attempts.NextMsgWithContext(r.ctx))(t)
	r.ok(paused.stop())
	r.decidedOnce(1)
}

func TestARestartAfterDecidingEmitsNothingAgain(t *testing.T) {
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	w := r.start()
	r.vote("r", "j0", "stranger")
	r.settle()
	r.ok(w.stop())
	decisions, refusals := natstest.Must(r.conn.SubscribeSync("gavel.decision.>"))(t), natstest.Must(r.conn.SubscribeSync("gavel.refused.>"))(t)
	r.ok(r.conn.Flush())
	r.start()
	r.settle()
	for _, sub := range []*nats.Subscription{decisions, refusals} {
		if count, _, _ := sub.Pending(); count != 0 {
			t.Errorf("%d events were published again on %s", count, sub.Subject)
		}
	}
}

func TestAVerdictAfterTheTimeoutIsLateAndOpensNothing(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, events.MinTimeout))
	w := r.start()
	r.vote("r", "j0")
	r.expect("r", events.TriggerTimeout, 1)
	r.ok(w.stop())
	r.start()
	if got := r.send("r", "j1", "1", "yes"); got != "late" {
		t.Errorf("the verdict is %s", got)
	}
	r.decidedOnce(1)
	if status := r.show("r"); status.Phase != "finished" || status.History[len(status.History)-1].Effect != events.Refused {
		t.Errorf("the review is %s, with the history %+v", status.Phase, status.History)
	}
}

func TestOldVerdictsGiveTheOriginalDecisions(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, soon))
	w := r.start()
	r.vote("whole", "j0", "j1")
	r.vote("short", "j0")
	r.decided(2)
	r.ok(w.stop())
	r.ok(r.js.DeleteStream(r.ctx, r.bucket()))
	r.ok(r.js.DeleteStream(r.ctx, r.ns.DecisionStream()))
	r.start()
	r.expect("whole", events.TriggerAll, 2)
	r.expect("short", events.TriggerTimeout, 1)
	r.checkReplay()
}

func TestAResendAfterAPurgeAndAServerRestartCountsOnce(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, "")
	r := rigOn(t, server.URL(), consumer.Storage{})
	r.configure(seats(2, time.Hour))
	r.start()
	r.send("r", "j0", "1", "yes")
	r.ok(r.stream(r.bucket()).Purge(r.ctx))
	server.Restart()
	if got := r.send("r", "j0", "1", "yes"); got != "duplicate" {
		t.Errorf("the resend is %s", got)
	}
	r.vote("r", "j1")
	if d := r.expect("r", events.TriggerAll, 2); len(d.Evidence) != 2 {
		t.Errorf("the evidence is %v", d.Evidence)
	}
}

// openMany opens reviews named for their number, without a round trip for each.
func (r *rig) openMany(prefix string, count int, settings events.Settings) {
	r.t.Helper()
	for i := range count {
		event := natstest.Must(events.New("test", "open", fmt.Sprint(prefix, i), &events.Opened{Settings: settings}))(r.t)
		natstest.Must(r.js.PublishAsync(r.ns.In(pipe, events.SenderPipeline), natstest.Must(event.MarshalJSON())(r.t), jetstream.WithStallWait(time.Minute)))(r.t)
	}
	<-r.js.PublishAsyncComplete()
}

func TestMoreWaitingReviewsThanMaxAckPendingHoldNoNewOneUp(t *testing.T) {
	r := newRig(t)
	r.start()
	r.openMany("waiting", 1100, seats(1, time.Hour))
	r.open("r", seats(1, time.Hour))
	r.vote("r", "j0")
	r.expect("r", events.TriggerAll, 1)
}

func TestAStalledWorkerWithABacklogGivesASubscriberEachDecisionOnce(t *testing.T) {
	r := newRig(t)
	const backlog = 500
	r.openMany("r", backlog, seats(1, events.MinTimeout))
	trap := natstest.NewTrap(t, "gavel.decision.")
	r.launch(trap.Option())
	<-trap.Sprung
	r.start()
	trap.Release()
	r.decidedOnce(backlog)
	seen := map[string]bool{}
	for stored, err := range r.Decisions(r.ctx, pipe, client.FromStart) {
		if r.ok(err); seen[stored.Data.Review] {
			t.Fatalf("%s came twice", stored.Data.Review)
		}
		if seen[stored.Data.Review] = true; len(seen) == backlog {
			break
		}
	}
}

func TestTimerRecoveryDuringHeavyWritesFindsEveryOpenReview(t *testing.T) {
	r := newRig(t)
	const reviews = 300
	w := r.start()
	r.openMany("r", reviews, seats(1, 6*soon))
	r.settle()
	r.ok(w.stop())
	// The new owner is held just after its claim, while every record moves beyond that.
	trap := natstest.NewTrap(t, "CONSUMER.CREATE."+r.bucket())
	r.launch(trap.Option())
	<-trap.Sprung
	for _, entry := range r.entries(r.bucket()) {
		if !strings.HasSuffix(entry.Subject, ".checkpoint") {
			natstest.Must(r.js.Publish(r.ctx, entry.Subject, entry.Body))(t)
		}
	}
	trap.Release()
	r.decidedOnce(reviews)
}

func TestATimeoutDecisionThatCannotBeStoredIsTriedAgain(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, events.MinTimeout))
	r.edit(r.ns.DecisionStream(), func(c *jetstream.StreamConfig) { c.MaxBytes = 1 })
	w := r.start()
	r.vote("r", "j0")
	r.notReady(w, "maximum bytes")
	r.edit(r.ns.DecisionStream(), func(c *jetstream.StreamConfig) { c.MaxBytes = -1 })
	r.expect("r", events.TriggerTimeout, 1)
	r.ok(w.WaitReady(r.ctx))
}

func TestTwoFirstVerdictsAtOnceMakeOneReview(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	r.start()
	const reviews = 20
	for i := range reviews {
		r.voteAtOnce(fmt.Sprint("r", i), 2)
		r.expect(fmt.Sprint("r", i), events.TriggerAll, 2)
	}
	r.decidedOnce(reviews)
}

func TestTheLastReviewOnASilentStreamTimesOut(t *testing.T) {
	r := newRig(t)
	r.start()
	r.open("r", seats(1, events.MinTimeout))
	if d := r.expect("r", events.TriggerTimeout, 0); d.DecidedAt.Sub(d.OpenedAt) < events.MinTimeout {
		t.Errorf("it was decided after %s", d.DecidedAt.Sub(d.OpenedAt))
	}
}

func TestARecordIsReadOnlyFromTheLeader(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	var asked atomic.Int32
	natstest.Must(r.conn.Subscribe("$JS.API.DIRECT.>", func(msg *nats.Msg) {
		asked.Add(1)
		_ = msg.RespondMsg(&nats.Msg{Header: nats.Header{"Status": {"404"}}})
	}))(t)
	w := r.start()
	r.send("r", "j0", "1", "yes")
	r.ok(w.stop())
	r.start()
	r.vote("r", "j1")
	r.expect("r", events.TriggerAll, 2)
	if r.decidedOnce(1); asked.Load() != 0 {
		t.Errorf("%d reads could have been answered by any replica", asked.Load())
	}
}
