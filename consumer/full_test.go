package consumer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// gate holds retention back, as a publisher that has delivered nothing does, and counts the sweeps.
type gate struct {
	open  atomic.Bool
	asked atomic.Uint64
}

func (g *gate) needed(context.Context, string) (uint64, error) {
	g.asked.Add(1)
	if g.open.Load() {
		return math.MaxUint64, nil
	}
	return 1, nil
}

func (g *gate) awaitSweeps(r *rig) {
	enough := g.asked.Load() + 100
	r.eventually(func() error {
		if g.asked.Load() < enough {
			return errors.New("too few sweeps")
		}
		return nil
	})
}

// lateServer makes the server's answers say that it is the last century, so the worker's clock is far ahead of it.
type lateServer struct{ net.Conn }

func (lateServer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	return lateServer{conn}, err
}

func (c lateServer) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	copy(data, bytes.ReplaceAll(data[:n], []byte(`"ts":"20`), []byte(`"ts":"19`)))
	return n, err
}

func TestRetentionFollowsTheServersClock(t *testing.T) {
	r := newRig(t)
	var g gate
	g.open.Store(true)
	r.configure(seats(1, time.Hour))
	r.retention = consumer.Retention{After: brief, Needed: g.needed}
	w := r.start(nats.SetCustomDialer(lateServer{}))
	last := r.vote("r", "j0")
	r.decided(1)
	r.outlast(last, 2*brief)
	g.awaitSweeps(r)
	r.left("r")

	r.ok(w.stop())
	r.start()
	r.left()
}

func TestRetentionFreesAFullStore(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	for _, c := range []struct {
		name, server string
		stream       int64
	}{
		{name: "the log's limit", stream: limit},
		{name: "the account's limit", server: fmt.Sprintf(
			"accounts { A { jetstream { max_file: %d }, users: [{user: a, password: a}] } }\nno_auth_user: a", limit)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := rigOn(t, natstest.Start(t, c.server).URL(), consumer.Storage{})
			if c.stream != 0 {
				r.edit(r.ns.LogStream(), func(config *jetstream.StreamConfig) { config.MaxBytes = c.stream })
			}
			var g gate
			r.configure(seats(1, time.Hour))
			r.retention = consumer.Retention{After: brief, Needed: g.needed}
			w := r.start()
			long := &events.Verdict{Verdict: "yes", Reasoning: strings.Repeat("word ", 4000)}
			for i := range 12 {
				r.put(fmt.Sprint("old", i), "j0", "vote", long)
			}
			r.decided(12)
			r.open("open", seats(2, time.Hour))
			r.vote("open", "j0")
			r.eventually(func() error {
				_, err := r.stream(r.ns.LogStream()).GetLastMsgForSubject(r.ctx, "gavel.log.reserve.room")
				return err
			})
			r.ok(w.stop())

			// The next worker starts on a full store, with a backlog whose outputs do not fit.
			r.vote("open", "j1")
			for _, size := range []int{16 << 10, 1 << 10, 1} {
				var err error
				for err == nil {
					_, err = r.js.Publish(r.ctx, r.ns.In(pipe, "j0"), bytes.Repeat([]byte("x"), size))
				}
				if !jsapi.IsFull(err) {
					t.Fatal(err)
				}
			}
			g.open.Store(true)
			decisions := natstest.Must(r.conn.SubscribeSync(r.ns.Decision(pipe, "open")))(t)
			r.launch()
			r.left()
			msg := natstest.Must(decisions.NextMsgWithContext(r.ctx))(t)
			if !bytes.Contains(msg.Data, []byte(`"trigger":"all"`)) {
				t.Errorf("the open review lost a vote: %s", msg.Data)
			}
			r.holds(r.ns.DecisionStream(), 0)
			r.vote("new", "j0")
			r.expect("new", events.TriggerAll, 1)
		})
	}
}

// Under a backlog, a commit would otherwise wait five seconds. The worker meets the full stream long before that.
func TestRetentionFreesAStoreThatFillsBeforeTheFirstCommitIsDue(t *testing.T) {
	for name, turnOn := range map[string]func(*rig){
		"for the service": func(r *rig) { r.retention.After = brief },
		"for a pipeline": func(r *rig) {
			r.pipelines = map[string]aggregate.Pipeline{pipe: {Retention: events.Duration(time.Second)}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			turnOn(r)
			r.edit(r.ns.DecisionStream(), func(config *jetstream.StreamConfig) { config.MaxMsgs = 1 })
			// This records the settings ahead of the backlog. The worker never runs.
			natstest.Must(consumer.NewWorker(r.ctx, r.conn, consumer.Config{Engine: engine, Pipelines: r.pipelines, Logger: slog.New(slog.DiscardHandler)}))(t)
			r.open("first", seats(1, time.Hour))
			r.vote("first", "j0")
			for range 600 { // more than the worker applies at once
				r.open("open", seats(1, time.Hour))
			}
			r.open("second", seats(1, time.Hour))
			r.vote("second", "j0")
			r.launch()
			r.eventually(func() error {
				if stored := r.stream(r.ns.DecisionStream()).CachedInfo().State.LastSeq; stored != 2 {
					return fmt.Errorf("%d decisions have been stored, want 2", stored)
				}
				return nil
			})
		})
	}
}
