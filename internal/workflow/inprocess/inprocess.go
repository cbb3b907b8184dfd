// Package inprocess runs the whole service in this process: an embedded server and
// one worker. The demo, commands that need no service, and tests use it.
package inprocess

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/broker/embedded"
)

// Options are the service's settings. A service that starts on the same Dir again resumes its reviews.
// With no Dir, the store is in a temporary folder, which Close removes.
type Options struct {
	embedded.Options
	Pipelines map[string]aggregate.Pipeline
	// Engine defaults to the built-in policies.
	Engine *aggregate.Engine
}

// Service is a running service, and ways to talk to it.
type Service struct {
	Server embedded.Server
	Conn   *nats.Conn
	Engine *aggregate.Engine
	Worker *consumer.Worker
	Client *client.Client
	Reader *consumer.Reader

	// temporary is the store's folder, if the service made it.
	temporary string
	stop      context.CancelFunc
	stopped   chan error
}

// Start returns a service that takes events. It runs until Close, not until ctx ends.
func Start(ctx context.Context, o Options) (*Service, error) {
	s := &Service{Engine: cmp.Or(o.Engine, aggregate.New(builtin.Policies()...))}
	if err := s.start(ctx, o); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Service) start(ctx context.Context, o Options) (err error) {
	if o.Dir == "" {
		if s.temporary, err = os.MkdirTemp("", "gavel-"); err != nil {
			return err
		}
		o.Dir = s.temporary
	}
	if s.Server, err = embedded.Start(o.Options); err != nil {
		return err
	}
	s.Conn, err = s.Server.Connect(nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return err
	}
	s.Worker, err = consumer.NewWorker(ctx, s.Conn, consumer.Config{Engine: s.Engine, Pipelines: o.Pipelines, Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler))})
	if err != nil {
		return err
	}
	if s.Client, err = client.New(s.Conn, client.Options{}); err != nil {
		return err
	}
	if s.Reader, err = consumer.NewReader(ctx, s.Conn, "", s.Engine); err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	s.stopped = make(chan error, 1)
	go func() { s.stopped <- s.Worker.Run(running) }()
	return s.Worker.WaitReady(ctx)
}

// Close drains the worker and stops the server. Closing twice is harmless.
func (s *Service) Close() (err error) {
	if s.stop != nil {
		s.stop()
		s.stop = nil
		err = <-s.stopped
	}
	if s.Conn != nil {
		s.Conn.Close()
	}
	if s.Server != nil {
		err = errors.Join(err, s.Server.Close())
	}
	// A folder that is left behind is no reason to fail a review. An empty name removes nothing.
	_ = os.RemoveAll(s.temporary)
	return err
}
