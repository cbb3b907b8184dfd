package consumer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// notReady returns once the worker gives this reason for not being ready.
func (r *rig) notReady(w *worker, why string) {
	r.t.Helper()
	r.eventually(func() error {
		if err := w.Ready(); err == nil || !strings.Contains(err.Error(), why) {
			return fmt.Errorf("Ready returns %w, want %q", err, why)
		}
		return nil
	})
}

// fill sends a review's one verdict after another until the server takes no more, and returns how many it took.
func (r *rig) fill() (acknowledged int) {
	r.t.Helper()
	for ; acknowledged < 1000; acknowledged++ {
		verdict := &events.Verdict{Verdict: "yes", Reasoning: strings.Repeat("Sound. ", 500)}
		_, err := r.Publish(r.ctx, pipe, "j0", natstest.Must(events.New("test", "1", fmt.Sprint("r", acknowledged), verdict))(r.t))
		if errors.Is(err, client.ErrFull) && acknowledged > 0 {
			return acknowledged
		}
		r.ok(err)
	}
	r.t.Fatal("the store never filled")
	return 0
}

func TestAFullLogTellsTheSenderAndLosesNothing(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, soon))
	r.edit(r.ns.LogStream(), func(c *jetstream.StreamConfig) { c.MaxMsgs = 20 })
	r.ok(r.start().stop())
	acknowledged := r.fill()
	w := r.launch()
	r.notReady(w, "maximum messages") // no tick fits
	r.edit(r.ns.LogStream(), func(c *jetstream.StreamConfig) { c.MaxMsgs = -1 })
	r.decidedOnce(acknowledged)
	r.expect(fmt.Sprint("r", acknowledged-1), events.TriggerTimeout, 1)
}

func TestAFullStoreTellsTheSenderAndLosesNothing(t *testing.T) {
	t.Parallel()
	r := rigOn(t, natstest.Start(t, "jetstream {max_file_store: 600KB}").URL(), consumer.Storage{})
	natstest.Must(r.js.CreateStream(r.ctx, jetstream.StreamConfig{Name: "ballast"}))(t)
	natstest.Must(r.js.Publish(r.ctx, "ballast", make([]byte, 500_000)))(t)
	r.configure(seats(1, time.Hour))
	r.ok(r.start().stop())
	acknowledged := r.fill()
	w := r.launch()
	r.notReady(w, "insufficient")
	r.ok(r.js.DeleteStream(r.ctx, "ballast"))
	r.decidedOnce(acknowledged)
}

func TestALostBucketIsRebuiltWithNoSecondDecision(t *testing.T) {
	for name, lose := range map[string]func(*rig) error{
		"deleted": func(r *rig) error { return r.js.DeleteStream(r.ctx, r.bucket()) },
		"purged":  func(r *rig) error { return r.stream(r.bucket()).Purge(r.ctx) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.configure(seats(2, time.Hour))
			r.start()
			r.vote("decided", "j0", "j1")
			r.vote("open", "j0")
			r.settle()
			r.settle() // the worker forgets a finished review once its record is stored
			r.ok(lose(r))
			if got := r.send("decided", "j1", "2", "no"); got != "late" {
				t.Errorf("a verdict for the decided review is %s", got)
			}
			r.vote("open", "j1")
			r.expect("open", events.TriggerAll, 2)
			r.decidedOnce(2)
			if status := r.show("decided"); status.Decision == nil || status.Decision.Tally["yes"] != 2 {
				t.Errorf("the rebuilt review is %+v", status)
			}
		})
	}
}

func TestAnIdleWorkerNoticesALostBucket(t *testing.T) {
	r := newRig(t)
	r.configure(seats(1, time.Hour))
	r.start()
	r.vote("r", "j0")
	r.settle()
	r.ok(r.js.DeleteStream(r.ctx, r.bucket()))
	reader := natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(t)
	r.eventually(func() error {
		_, err := reader.Show(r.ctx, pipe, "r")
		return err
	})
}

// decideInEveryPartition has a review decided in enough pipelines to reach all four.
func (r *rig) decideInEveryPartition(review string) (decisions []*events.Decision) {
	r.t.Helper()
	for _, pipeline := range []string{"a", "b", "c", "d"} {
		natstest.Must(r.Publish(r.ctx, pipeline, events.SenderPipeline, natstest.Must(events.New("test", "open", review, &events.Opened{Settings: seats(1, events.MinTimeout)}))(r.t)))(r.t)
	}
	for _, pipeline := range []string{"a", "b", "c", "d"} {
		decisions = append(decisions, natstest.Must(r.Wait(r.ctx, pipeline, review))(r.t))
	}
	return decisions
}

func TestWorkersShareThePartitionsAndTakeOverFromADeadOne(t *testing.T) {
	r := newRig(t)
	first, second := r.start(), r.start()
	before := second.conn.Stats().InBytes
	const size = 100_000
	for _, pipeline := range []string{"a", "b", "c", "d"} {
		natstest.Must(r.js.Publish(r.ctx, r.ns.In(pipeline, "j0"), make([]byte, size)))(t)
	}
	r.decideInEveryPartition("shared")
	if share := (second.conn.Stats().InBytes - before) / size; share != 2 {
		t.Errorf("the second of two workers read %d of 4 partitions", share)
	}
	first.kill()
	for _, d := range r.decideInEveryPartition("alone") {
		// The promise is 10 seconds, of which a dead worker's silence takes 3.
		if took := d.DecidedAt.Sub(d.OpenedAt); took > 10*time.Second {
			t.Errorf("the takeover of %s took %s", d.Pipeline, took)
		}
	}
	r.decidedOnce(8)
}
