package consumer_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// The scenarios share a cluster, which is slow to start, and each has a prefix of its own.
func TestOnThreeReplicas(t *testing.T) {
	t.Parallel()
	cluster := natstest.StartCluster(t)
	replicated := func(t *testing.T, prefix events.Namespace) *rig {
		r := rigOn(t, cluster.URL(), consumer.Storage{Namespace: prefix, Replicas: 3, Partitions: 1})
		r.configure(seats(2, time.Hour))
		return r
	}

	t.Run("ConflictsAreRetriedAndLoseNothing", func(t *testing.T) {
		r := replicated(t, "conflict")
		r.start()
		const reviews = 20
		for i := range reviews {
			r.send(fmt.Sprint("r", i), "j0", "1", "yes")
		}
		r.settle()
		// What an owner that has not heard of its successor would do.
		for _, entry := range r.entries(r.bucket()) {
			if bytes.Contains(entry.Body, []byte(`"summary"`)) {
				natstest.Must(r.js.Publish(r.ctx, entry.Subject, entry.Body))(t)
			}
		}
		for i := range reviews {
			r.vote(fmt.Sprint("r", i), "j1")
		}
		r.decidedOnce(reviews)
		if page := natstest.Must(natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(t).List(r.ctx, consumer.Query{Gate: events.GatePass}))(t); len(page.Reviews) != reviews {
			t.Errorf("the bucket has %d of the decisions", len(page.Reviews))
		}
		for _, name := range []string{r.ns.LogStream(), r.ns.DecisionStream(), r.ns.NoticeStream(), r.bucket()} {
			if replicas := r.stream(name).CachedInfo().Config.Replicas; replicas != 3 {
				t.Errorf("%s has %d replicas", name, replicas)
			}
		}
	})

	t.Run("DeliveryResumesWhenLeadersStepDownAndConsumersGo", func(t *testing.T) {
		r := replicated(t, "leader")
		r.start()
		r.send("r", "j0", "1", "yes")
		log := r.stream(r.ns.LogStream())
		for name := range log.ConsumerNames(r.ctx).Name() {
			r.ok(log.DeleteConsumer(r.ctx, name))
		}
		for _, name := range []string{r.ns.LogStream(), r.ns.DecisionStream(), r.bucket()} {
			natstest.Must(r.conn.RequestWithContext(r.ctx, "$JS.API.STREAM.LEADER.STEPDOWN."+name, nil))(t)
		}
		r.eventually(func() error { return r.Submit(r.ctx, pipe, "r", events.Verdict{Judge: "j1", Verdict: "yes"}) })
		r.decidedOnce(1)
		r.expect("r", events.TriggerAll, 2)
	})

	t.Run("AServerThatMissedWritesDropsNoVerdict", func(t *testing.T) {
		r := replicated(t, "stale")
		w := r.start()
		cluster[2].Stop()
		r.eventually(func() error { return r.Submit(r.ctx, pipe, "r", events.Verdict{Judge: "j0", Verdict: "yes"}) })
		r.ok(w.stop())
		cluster[2].Restart()
		r.url = cluster[2].URL()
		r.start()
		r.vote("r", "j1")
		r.decidedOnce(1)
		r.expect("r", events.TriggerAll, 2)
	})
}
