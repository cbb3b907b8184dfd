package publish_test

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/lib/relay"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/publishtest"
)

const ns events.Namespace = ""

// rig is a real NATS server with gavel's streams, to which a test writes as a worker would.
type rig struct {
	*testing.T
	*publish.Registry
	server embedded.Server
	dir    string
	js     jetstream.JetStream
	log    syncBuffer
	sample publish.Message
	// options has quick retries unless a test changes it.
	options publish.Options
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, dir: t.TempDir(), sample: publishtest.Sample(t, "panel", "")[0]}
	r.options = publish.Options{FirstRetry: time.Millisecond, LongestRetry: 20 * time.Millisecond, Logger: slog.New(slog.NewTextHandler(&r.log, nil))}
	r.server = get(embedded.Start(embedded.Options{Dir: r.dir, Listen: "127.0.0.1:0"}))(t)
	t.Cleanup(func() { _ = r.server.Close() })
	conn := get(r.server.Connect())(t)
	t.Cleanup(conn.Close)
	must(t, consumer.Provision(t.Context(), conn, consumer.Storage{}))
	r.js = get(jetstream.New(conn))(t)
	r.Registry = publish.NewRegistry(r.js, ns)
	return r
}

// remote returns a registry on a connection of its own, whose link a test can cut.
func (r *rig) remote() (*publish.Registry, *relay.Relay) {
	address, link := publishtest.Through(r.T, r.server.URL())
	conn := get(nats.Connect(address, nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})))(r.T)
	r.Cleanup(conn.Close)
	return publish.NewRegistry(get(jetstream.New(conn))(r.T), ns), link
}

// start runs publishers as one process does, until stop is called or the test ends.
func (r *rig) start(publishers ...publish.Publisher) (stop func()) {
	return r.startOn(r.Registry, publishers...)
}

func (r *rig) startOn(registry *publish.Registry, publishers ...publish.Publisher) (stop func()) {
	must(r.T, registry.Register(r.Context(), publishers...))
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := registry.Share(ctx, publishers, r.options); err != nil {
			r.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) store(messages ...publish.Message) {
	for _, m := range messages {
		subject := ns.Decision(m.Pipeline, m.Event.Subject)
		get(r.js.Publish(r.Context(), strings.Replace(subject, "decision", string(m.Topic), 1), m.Body))(r.T)
	}
}

// decide stores a decision for each review, in the pipeline "ci".
func (r *rig) decide(reviews ...string) {
	for _, review := range reviews {
		r.store(publishtest.Copy(r.T, r.sample, "ci", review))
	}
}

// until waits for a publisher's status to be as wanted, and returns it.
func (r *rig) until(name, what string, wanted func(publish.Status) bool) (status publish.Status) {
	r.Helper()
	publishtest.Eventually(r.T, name+" "+what, func() bool {
		status = get(r.Status(r.Context(), name))(r.T)
		return wanted(status)
	})
	return status
}

func (r *rig) drained(name string) publish.Status {
	r.Helper()
	return r.until(name, "has caught up", func(s publish.Status) bool { return s.Lag == 0 && s.State == publish.StateOK })
}

func (r *rig) failing(name string) publish.Status {
	r.Helper()
	return r.until(name, "is failing", func(s publish.Status) bool { return s.State == publish.StateFailing })
}

type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func get[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		must(t, err)
		return value
	}
}
