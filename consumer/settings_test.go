package consumer_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/natstest"
)

// journal is what a worker has logged.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(line)
}

// logs waits until a worker has logged a line with all the parts.
func (r *rig) logs(w *worker, parts ...string) {
	r.t.Helper()
	r.eventually(func() error {
		w.log.mu.Lock()
		defer w.log.mu.Unlock()
		for line := range strings.Lines(w.log.text.String()) {
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(line, part) }) {
				return nil
			}
		}
		return fmt.Errorf("no line of the log has %q", parts)
	})
}

func (r *rig) lock() {
	r.pipelines = map[string]aggregate.Pipeline{pipe: {Settings: seats(2, time.Hour), Locked: true}}
}

// locked reports whether the pipeline is locked, and checks that the worker and a reader agree.
func (r *rig) locked(review string) bool {
	r.t.Helper()
	err := r.Open(r.ctx, pipe, review, events.Opened{Settings: events.Settings{Size: 1}})
	refused := err != nil && strings.Contains(err.Error(), "is locked")
	read := natstest.Must(natstest.Must(consumer.NewReader(r.ctx, r.conn, r.ns, engine))(r.t).Pipeline(r.ctx, pipe))(r.t)
	if read.Locked != refused || err != nil && !refused {
		r.t.Fatalf("a reader sees %+v, and opening gives %v", read, err)
	}
	return refused
}

// inForce returns the last rulebook that was written to the first partition.
func (r *rig) inForce() aggregate.Rulebook {
	r.t.Helper()
	ledger := engine.Ledger()
	last := natstest.Must(logreader.Open(r.js, r.ns.LogStream()).Last(r.ctx, "gavel.log.0.settings"))(r.t)
	natstest.Must(ledger.Apply(aggregate.Read(aggregate.Entry(last))))(r.t)
	return ledger.Rulebook()
}

func TestAWorkerWithNoPipelinesKeepsItsPeersButNotAStoppedWorkers(t *testing.T) {
	r := newRig(t)
	r.lock()
	first := r.start()
	r.pipelines = nil
	second := r.start()
	r.logs(second, "names no pipelines")
	r.ok(first.stop())
	if !r.locked("beside") {
		t.Error("a worker with no pipelines has unlocked its peer's")
	}
	r.ok(second.stop())
	r.logs(r.start(), "level=WARN", "is dropped", "pipeline=p ", "locked: true -> unset")
	if r.locked("alone") {
		t.Error("a lone worker with no pipelines has kept the old ones")
	}
}

func TestPipelinesThatAreDroppedAsTwoWorkersStartComeBack(t *testing.T) {
	r := newRig(t)
	r.lock()
	config := consumer.Config{Engine: engine, Pipelines: r.pipelines, Logger: slog.New(slog.DiscardHandler)}
	unseen := natstest.Must(consumer.NewWorker(r.ctx, r.conn, config))(t)
	r.pipelines = nil
	bare := r.start()
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	running.Go(func() { _ = unseen.Run(ctx) })
	defer running.Wait()
	defer cancel()
	r.logs(bare, "is added", "pipeline=p ")
	if !r.locked("r") {
		t.Error("the pipeline is not locked")
	}
}

func TestEveryWorkerLogsEachChangeOfSettings(t *testing.T) {
	r := newRig(t)
	r.pipelines = map[string]aggregate.Pipeline{pipe: {Settings: seats(2, time.Hour), Locked: true}, "gone": {Settings: seats(1, time.Hour)}, "slower": {Settings: seats(1, time.Minute)}}
	first := r.start()
	r.pipelines = map[string]aggregate.Pipeline{pipe: {Settings: seats(2, time.Hour)}, "fresh": {Settings: seats(1, time.Hour)}, "slower": {Settings: seats(1, time.Hour)}}
	for _, w := range []*worker{r.start(), first} {
		r.logs(w, "level=WARN", "is unlocked", "pipeline=p ", `changes="locked: true -> unset"`)
		r.logs(w, "level=WARN", "is dropped", "pipeline=gone")
		r.logs(w, "level=INFO", "is added", "pipeline=fresh")
		r.logs(w, "level=INFO", "pipeline=slower", `timeout: \"1m\" -> \"1h\"`)
	}
}

func TestStrayMessagesOnTheWorkersSubjectsChangeNothing(t *testing.T) {
	r := newRig(t)
	r.lock()
	w := r.start()
	r.vote("r", "j0")
	for _, partition := range []string{"0", "1", "2", "3", "4", "r0", "x"} {
		for _, token := range []string{"tick", "settings", "removal", "other"} {
			for _, body := range []string{
				"hello", "", `{"stream":"GAVEL_LOG","seq":7}`, `{"format":2}`, `{"format":99}`, `{"format":1,"versions":"x"}`,
				`{"pipeline":"a b","review":"r"}`, `{"pipeline":"*","batch":"b"}`, `{"review":"r"}`, `{"pipeline":"p","review":"r"}`,
				`{"format":1}`, `{"format":1,"versions":{"vote":1}}`,
			} {
				natstest.Must(r.js.Publish(r.ctx, "gavel.log."+partition+"."+token, []byte(body)))(t)
			}
		}
	}
	r.logs(w, "level=WARN", "is ignored")
	if !r.locked("before") {
		t.Error("a stray message has unlocked the pipeline")
	}
	r.ok(w.stop())
	w = r.start()
	r.vote("r", "j1")
	r.expect("r", events.TriggerAll, 2)
	r.replays(1)
	r.ok(errors.Join(w.Ready(), w.stop()))
}

func TestRetentionKeepsTheSettingsThatAStrayMessageFollows(t *testing.T) {
	r := newRig(t)
	r.lock()
	r.retention.After = brief
	w := r.start()
	for partition := range 4 {
		natstest.Must(r.js.Publish(r.ctx, fmt.Sprintf("gavel.log.%d.settings", partition), []byte(`{"format":1}`)))(t)
	}
	r.holds(r.ns.LogStream(), 4)
	r.ok(w.stop())
	r.retention.After = 0
	r.start()
	if !r.locked("r") || r.stream(r.ns.LogStream()).CachedInfo().State.FirstSeq != 1 {
		t.Error("retention has removed the settings in force")
	}
}

// revised is a policy under another name and version.
type revised struct {
	aggregate.Policy
	name    string
	version int
}

func (p revised) Describe() aggregate.Description {
	return aggregate.Description{Name: p.name, Version: p.version}
}

func TestAPolicyComesIntoForceOnlyOnceEveryLiveWorkerHasIt(t *testing.T) {
	r := newRig(t)
	base := builtin.Policies()[0]
	r.engine = aggregate.New(revised{base, "own", 1})
	older := r.start()
	r.engine = aggregate.New(revised{base, "own", 1}, revised{base, "own", 2}, revised{base, "novel", 1})
	newer := []*worker{r.start(), r.start()}
	r.logs(newer[0], "newer rules wait")
	if got := r.inForce().Versions; !maps.Equal(got, map[string]int{"own": 1}) {
		t.Errorf("beside the older worker, %v are in force", got)
	}
	older.kill()
	for _, w := range newer {
		r.logs(w, "partition=0", "policy novel: unset -> 1; policy own: 1 -> 2")
	}
	// Two workers have raced to raise the four partitions, and each partition has been raised once.
	r.holds(r.ns.LogStream(), 8)
}

func TestALoneWorkerHasTheLatestRulesBeforeItIsReady(t *testing.T) {
	for name, watched := range map[string]bool{"alone": false, "with a subscriber that is no worker": true} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for partition := range 4 {
				natstest.Must(r.js.Publish(r.ctx, fmt.Sprintf("gavel.log.%d.settings", partition), []byte(`{"format":1,"versions":{"vote":1}}`)))(t)
			}
			if watched {
				natstest.Must(r.conn.Subscribe("gavel.crew.>", func(*nats.Msg) {}))(t)
				r.ok(r.conn.Flush())
				r.start()
			} else {
				natstest.Must(consumer.NewWorker(r.ctx, r.conn, consumer.Config{Engine: engine, Logger: slog.New(slog.DiscardHandler)}))(t)
			}
			if got := r.inForce(); got.Rules != aggregate.RulesVersion || !maps.Equal(got.Versions, engine.Rulebook(nil).Versions) {
				t.Errorf("%+v is in force", got)
			}
		})
	}
}
