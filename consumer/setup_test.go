package consumer_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

func TestAWorkerSaysWhatTheServerLacks(t *testing.T) {
	const user = "no_auth_user: u\naccounts {A {%s, users: [{user: u, password: p, permissions: {%s}}]}}"
	for name, c := range map[string]struct {
		config   string
		replicas int
		want     []string
	}{
		"JetStream":             {"jetstream: disabled", 0, []string{"JetStream is off on the NATS server"}},
		"JetStream for account": {fmt.Sprintf(user, "jetstream: disabled", `publish: ">"`), 0, []string{"JetStream is off for this NATS account"}},
		"a cluster":             {"", 3, []string{"replicas"}},
		"the API":               {fmt.Sprintf(user, "jetstream: enabled", `publish: "gavel.>"`), 0, []string{"permission denied", "$JS.API.STREAM.INFO.GAVEL_LOG"}},
		"the bucket":            {fmt.Sprintf(user, "jetstream: enabled", `publish: {deny: "$KV.>"}`), 0, []string{"permission denied", "$KV.gavel_reviews"}},
		"the other workers":     {fmt.Sprintf(user, "jetstream: enabled", `subscribe: {deny: "gavel.crew.>"}`), 0, []string{"permission denied", "gavel.crew"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conn := natstest.Connect(t, natstest.Start(t, c.config).URL())
			_, err := consumer.NewWorker(t.Context(), conn, consumer.Config{Engine: engine, Storage: consumer.Storage{Replicas: c.replicas}})
			wantError(t, err, c.want...)
		})
	}
}

func TestAWorkerThatMayNotDecideSaysSo(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t, `no_auth_user: u, authorization {users: [{user: u, password: p, permissions: {publish: {deny: "gavel.decision.>"}}}]}`)
	r := rigOn(t, server.URL(), consumer.Storage{})
	w := r.start()
	r.open("r", seats(1, time.Hour))
	r.vote("r", "j0")
	r.notReady(w, "cannot store gavel.decision.p.r: permission denied")
}

// Only the greeting of an old server matters, so a stand-in gives it.
func TestAWorkerRefusesAnOldServer(t *testing.T) {
	listener := natstest.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		fmt.Fprint(conn, `INFO {"version":"2.9.25","headers":true,"max_payload":1048576}`+"\r\n")
		for lines := bufio.NewScanner(conn); lines.Scan(); {
			if lines.Text() == "PING" {
				fmt.Fprint(conn, "PONG\r\n")
			}
		}
	}()
	conn := natstest.Connect(t, listener.Addr().String(), nats.NoReconnect())
	wantError(t, consumer.Provision(t.Context(), conn, consumer.Storage{}), "2.9.25", "too old")
}

func TestAWorkerRefusesALogThatCannotKeepItsPromises(t *testing.T) {
	r := newRig(t)
	wantError(t, consumer.Provision(r.ctx, r.conn, consumer.Storage{Partitions: 8}), "has 4 partitions")
	r.edit(r.ns.LogStream(), func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour })
	wantError(t, consumer.Provision(r.ctx, r.conn, consumer.Storage{}), "discards old messages")
	natstest.Must(r.js.CreateStream(r.ctx, jetstream.StreamConfig{Name: "OTHER_LOG"}))(t)
	wantError(t, consumer.Provision(r.ctx, r.conn, consumer.Storage{Namespace: "other"}), "not made by gavel")
}

func TestANewerFormatIsRefused(t *testing.T) {
	rewrite := func(holds string) func(*rig) {
		return func(r *rig) {
			for _, entry := range r.entries(r.bucket()) {
				if bytes.Contains(entry.Body, []byte(holds)) {
					natstest.Must(r.js.Publish(r.ctx, entry.Subject, bytes.Replace(entry.Body, []byte(`"format":1`), []byte(`"format":99`), 1)))(r.t)
				}
			}
		}
	}
	newer := string(natstest.Must(json.Marshal(aggregate.Rulebook{Format: 99}))(t))
	add := func(subject, body string) func(*rig) {
		return func(r *rig) { natstest.Must(r.js.Publish(r.ctx, subject, []byte(body)))(r.t) }
	}
	for name, upgrade := range map[string]func(*rig){
		"streams": func(r *rig) {
			r.edit(r.ns.LogStream(), func(c *jetstream.StreamConfig) { c.Metadata["gavel.format"] = "99" })
		},
		"checkpoint":     rewrite(`"position"`),
		"record":         rewrite(`"summary"`),
		"settings":       add("gavel.log.0.settings", newer),
		"kind of record": add("gavel.log.0.novelty", newer),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			w := r.start()
			r.settle()
			r.ok(w.stop())
			upgrade(r)
			next, err := consumer.NewWorker(r.ctx, r.conn, consumer.Config{Engine: engine})
			if err == nil {
				err = next.Run(r.ctx)
			}
			if wantError(t, err, "newer gavel"); !errors.Is(err, aggregate.ErrUnsupported) {
				t.Errorf("%v is not ErrUnsupported", err)
			}
		})
	}
}
