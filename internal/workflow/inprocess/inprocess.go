// Package inprocess runs the whole service in this process: an embedded server and
// one worker. The demo, commands that need no service, and tests use it.
package inprocess

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/broker/embedded"
)

// Options are the service's settings. Only Dir is required; a service that starts on the same Dir again resumes its reviews.
type Options struct {
	embedded.Options
	Pipelines map[string]aggregate.Pipeline
	// Engine defaults to the built-in policies.
	Engine *aggregate.Engine
}

// Service is a running service, and ways to talk to it.
type Service struct {
	Server *embedded.Server
	Conn   *nats.Conn
	Engine *aggregate.Engine
	Worker *consumer.Worker
	Client *client.Client
	Reader *consumer.Reader

	stop    context.CancelFunc
	stopped chan error
}

// Start returns a service that takes events. It runs until Close, not until ctx ends.
func Start(ctx context.Context, o Options) (*Service, error) {
	server, err := embedded.Start(o.Options)
	if err != nil {
		return nil, err
	}
	s := &Service{Server: server, Engine: cmp.Or(o.Engine, aggregate.New(builtin.Policies()...))}
	if err := s.connect(ctx, o); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	s.stopped = make(chan error, 1)
	go func() { s.stopped <- s.Worker.Run(running) }()
	if err := s.Worker.WaitReady(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Service) connect(ctx context.Context, o Options) (err error) {
	if s.Conn, err = s.Server.Connect(nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})); err != nil {
		return err
	}
	config := consumer.Config{Engine: s.Engine, Pipelines: o.Pipelines, Logger: cmp.Or(o.Logger, slog.New(slog.DiscardHandler))}
	if s.Worker, err = consumer.NewWorker(ctx, s.Conn, config); err != nil {
		return err
	}
	if s.Client, err = client.New(s.Conn, client.Options{}); err != nil {
		return err
	}
	s.Reader, err = consumer.NewReader(ctx, s.Conn, "", s.Engine)
	return err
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
	return errors.Join(err, s.Server.Close())
}
