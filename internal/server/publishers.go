package server

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/destinations"
)

// delivery is one configuration's publishers, with the listeners for their Slack buttons.
type delivery struct {
	publishers []publish.Publisher
	parts      []func(context.Context) error
}

func (s *Service) addPublishers(ctx context.Context) error {
	if !s.has(Publish) {
		return nil
	}
	first, err := s.openDelivery(ctx, s.Config)
	if err != nil {
		return err
	}
	s.parts = append(s.parts, func(ctx context.Context) error { return s.deliver(ctx, first) })
	return nil
}

// openDelivery opens the publishers, and records each new one's starting position before this process decides
// anything more. A destination that is down does not make the service unready.
func (s *Service) openDelivery(ctx context.Context, c *config.Config) (*delivery, error) {
	js, err := jsapi.New(s.Conn)
	if err != nil {
		return nil, err
	}
	publishers, err := destinations.Open(c)
	if err != nil {
		return nil, err
	}
	for _, warning := range destinations.Warnings(c) {
		s.Logger.Warn(warning)
	}
	registry := publish.NewRegistry(js, s.Config.Storage.Prefix)
	registry.BucketBytes = int64(s.Config.Storage.MaxBytes.Publishers)
	parts, err := s.buttons(ctx, c.Publishers)
	if err == nil {
		err = election.Await(ctx, s.Logger, func(ctx context.Context) error {
			denials := denial.Watch(s.Conn)
			return denials.Explain(registry.Register(ctx, publishers...))
		})
	}
	if err != nil {
		return nil, errors.Join(err, publish.CloseAll(publishers))
	}
	share := func(ctx context.Context) error {
		return registry.Share(ctx, publishers, publish.Options{Logger: s.Logger})
	}
	return &delivery{publishers, append(parts, share)}, nil
}

// deliver runs one delivery at a time until ctx ends. Each drains before the next starts, as it would in a restart.
func (s *Service) deliver(ctx context.Context, current *delivery) error {
	for current != nil {
		running, stop := context.WithCancel(ctx)
		group, running := errgroup.WithContext(running)
		for _, part := range current.parts {
			group.Go(func() error { return part(running) })
		}
		var next *delivery
		select {
		case next = <-s.deliveries:
		case <-running.Done():
		}
		stop()
		if err := errors.Join(group.Wait(), publish.CloseAll(current.publishers)); err != nil && next == nil {
			return err
		} else if err != nil {
			s.Logger.Warn("the publishers that a reload has replaced did not stop cleanly", "error", err)
		}
		current = next
	}
	return nil
}
