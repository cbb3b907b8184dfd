package audit

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/lib/signing"
)

var (
	engine  = aggregate.New(builtin.Policies()...)
	key     = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	trusted = signing.Trust{key.Public().(ed25519.PublicKey)}
	trio    = events.Settings{Judges: []string{"Ann", "Bo", "Cy"}, Timeout: events.Duration(time.Hour)}
)

// rig is a real server with gavel's streams. Its workers sign what they decide.
type rig struct {
	*client.Client
	t         testing.TB
	ctx       context.Context
	conn      *nats.Conn
	js        jetstream.JetStream
	pipelines map[string]aggregate.Pipeline
}

func newRig(t testing.TB) *rig {
	r := &rig{t: t, ctx: natstest.Context(t), conn: natstest.Connect(t, natstest.Start(t, "").URL())}
	r.pipelines = map[string]aggregate.Pipeline{"p": {Settings: trio}, "q": {Settings: trio}}
	r.js, r.Client = must(jetstream.New(r.conn)), must(client.New(r.conn, client.Options{}))
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) ok(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) work() (stop func()) {
	w := must(consumer.NewWorker(r.ctx, r.conn, consumer.Config{Engine: engine, Pipelines: r.pipelines, SigningKey: key, Logger: slog.New(slog.DiscardHandler)}))
	ctx, cancel := context.WithCancel(r.ctx)
	done := make(chan error, 1)
	go func() { done <- w.Run(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); <-done })
	r.t.Cleanup(stop)
	r.ok(w.WaitReady(r.ctx))
	return stop
}

func (r *rig) put(pipeline, review, sender string, data events.Data) uint64 {
	return must(r.Publish(r.ctx, pipeline, sender, must(events.New("test", nats.NewInbox(), review, data))))
}

// vote sends the words as Ann, Bo and Cy. An empty one is no vote.
func (r *rig) vote(pipeline, review string, words ...string) (sequences []uint64) {
	for i, word := range words {
		if judge := trio.Judges[i]; word != "" {
			finding := events.Finding{Title: fmt.Sprintf("%s doubts the retry loop of %s", judge, review)}
			verdict := &events.Verdict{Verdict: word, Reasoning: judge + " read " + review, Findings: []events.Finding{finding}}
			sequences = append(sequences, r.put(pipeline, review, judge, verdict))
		}
	}
	return sequences
}

// settle waits until the workers have committed all that the pipelines hold.
func (r *rig) settle() {
	reader := must(consumer.NewReader(r.ctx, r.conn, "", engine))
	for pipeline := range r.pipelines {
		natstest.Eventually(r.t, func() error {
			if s := must(reader.Survey(r.ctx, pipeline, "")); !slices.Contains(s.Reached, s.Log.End) {
				return fmt.Errorf("the workers are at %v, not %d", s.Reached, s.Log.End)
			}
			return nil
		})
	}
}

// history has one of everything: 7 decisions in p, 1 in q, and a review that is open.
func (r *rig) history() {
	r.work()
	r.vote("p", "plain", "approve", "reject", "reject")
	r.vote("q", "plain", "approve", "approve", "approve")
	r.vote("p", "open", "approve")
	must(r.js.PublishMsg(r.ctx, &nats.Msg{Subject: "gavel.in.p.\xff", Header: nats.Header{"X": {"\xfe%41"}}, Data: []byte{0xff, '\n'}}))
	r.put("p", "try/1", events.SenderPipeline, &events.Opened{Revision: "a"})
	r.vote("p", "try/1", "approve", "approve", "failed")
	r.put("p", "night", events.SenderPipeline, &events.BatchOpened{Settings: events.Settings{Judges: []string{"Ann"}}, Reviews: 2})
	for _, item := range []string{"night/1", "night/2", "night/3"} {
		r.put("p", item, "Ann", &events.Verdict{Verdict: "approve", Batch: "night"})
	}
	r.put("p", "try/2", events.SenderPipeline, &events.Opened{Revision: "a", Supersedes: "try/1"})
	r.vote("p", "try/2", "", "", "reject")
	r.put("p", "cut", events.SenderPipeline, &events.Opened{})
	r.put("p", "heir", events.SenderPipeline, &events.Opened{Supersedes: "cut", Settings: events.Settings{Timeout: events.Duration(events.MinTimeout)}})
	must(r.Wait(r.ctx, "p", "heir"))
	r.vote("p", "plain", "reject") // late
	r.ok(r.Label(r.ctx, "p", "plain", "approve"))
	r.ok(r.Override(r.ctx, "p", "plain", events.Override{Gate: events.GatePass, By: "dee", Reason: "A false alarm"}))
	r.ok(r.Dismiss(r.ctx, "p", "try/2", events.Dismissal{Finding: events.Point{Title: "The retry loop"}, By: "dee", Reason: "It ends"}))
	r.settle()
}

func (r *rig) export(selection Selection) []byte {
	live := must(OpenLive(r.ctx, r.conn, "", selection))
	defer live.Close()
	var out bytes.Buffer
	must(Export(r.ctx, &out, live, engine, key))
	return out.Bytes()
}

func (r *rig) replay(o Options) (summary Summary, problems []Problem) {
	o.Engine, o.Problem = engine, func(p Problem) { problems = append(problems, p) }
	summary = must(Service(r.ctx, r.conn, "", o))
	return summary, problems
}

func replayBundle(from io.Reader, o Options) (summary Summary, problems []Problem, err error) {
	b, err := OpenBundle(from)
	if err != nil {
		return summary, nil, err
	}
	defer func() { _ = b.Close() }()
	o.Engine, o.Problem = engine, func(p Problem) { problems = append(problems, p) }
	summary, err = Replay(context.Background(), b, o)
	return summary, problems, err
}
