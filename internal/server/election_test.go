package server_test

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/server"
)

// onWarning is a log that calls a function for each warning.
type onWarning struct {
	slog.Handler
	call func()
}

func (onWarning) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelWarn }

func (w onWarning) Handle(context.Context, slog.Record) error {
	w.call()
	return nil
}

// The bucket's stream takes no writes until the service has said that it waits, just as one without a leader takes none.
func TestAStartWaitsForThePublishersBucket(t *testing.T) {
	broker := natstest.Start(t, `mappings: {"$KV.gavel_publishers.>": "nowhere.>"}`)
	o := server.Options{Engine: aggregate.New(builtin.Policies()...), Roles: []server.Role{server.Publish}, Conn: natstest.Connect(t, broker.URL())}
	path := filepath.Join(t.TempDir(), "gavel.yaml")
	if err := os.WriteFile(path, []byte(`publishers: [{name: hook, webhook: {url: "http://127.0.0.1:1/"}}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	o.Config = natstest.Must(config.Load(path, o.Engine))(t)
	o.Listener = natstest.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	waited := false
	o.Logger = slog.New(onWarning{slog.DiscardHandler, func() {
		waited = true
		natstest.Must(o.Conn.Subscribe("nowhere.>", func(m *nats.Msg) { _ = m.Respond([]byte(`{"stream":"KV_gavel_publishers","seq":1}`)) }))(t)
	}})
	s := natstest.Must(server.New(natstest.Context(t), o))(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := s.Run(stopped); err != nil || !waited {
		t.Errorf("got %v; waited: %v", err, waited)
	}
}
