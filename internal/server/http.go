package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/retry"
	"github.com/gavel/gavel/internal/server/console"
	"github.com/gavel/gavel/internal/server/httpapi"
)

// checkAddress checks that the API may listen on its address. A process without the API may listen anywhere: it serves only health and metrics.
func (s *Service) checkAddress(context.Context) error {
	if !s.has(HTTP) {
		return nil
	}
	return httpapi.CheckAddress(s.Listener.Addr(), s.Config.HTTP)
}

func (s *Service) addHTTP(ctx context.Context) error {
	// Probes and remote scrapers may use any host name, so their routes are outside the guard.
	outer := http.NewServeMux()
	s.addHealth(outer)
	outer.Handle("/", httpapi.Guard(s.Config.HTTP, s.mux))
	if httpapi.Loopback(s.Listener.Addr()) {
		s.mux.Handle("GET /metrics", s.telemetry.Metrics)
	} else {
		outer.Handle("GET /metrics", s.telemetry.Metrics)
	}
	if !s.has(HTTP) {
		s.parts = append(s.parts, func(ctx context.Context) error { return httpapi.Serve(ctx, s.Listener, outer, s.Logger) })
		return nil
	}
	conn, err := s.connectAgain(ctx)
	if err != nil {
		return err
	}
	err = election.Await(ctx, s.Logger, func(ctx context.Context) (err error) {
		s.api, err = httpapi.New(ctx, httpapi.Options{Conn: conn, Engine: s.Engine, Config: s.Config, Logger: s.Logger})
		return err
	})
	if err != nil {
		conn.Close()
		return err
	}
	s.checks = append(s.checks, func() error {
		if !conn.IsConnected() {
			return errors.New("the HTTP API is not connected to NATS")
		}
		return nil
	})
	s.mux.Handle("/", s.api)
	s.parts = append(s.parts, s.api.Run, func(ctx context.Context) error {
		defer conn.Close()
		return httpapi.Serve(ctx, s.Listener, outer, s.Logger)
	})
	return console.Register(s.mux)
}

// connectAgain opens a second NATS connection, for the HTTP API. A server drops a connection that cannot keep
// up, and HTTP clients choose how much is read. So they must not share the workers' connection.
func (s *Service) connectAgain(ctx context.Context) (conn *nats.Conn, err error) {
	const tries = 5
	err = retry.Do(ctx, retry.Every(time.Second), func() (err error) {
		conn, err = s.Conn.Opts.Connect()
		return err
	}, backoff.WithMaxTries(tries))
	if err != nil {
		return nil, fmt.Errorf("cannot open the HTTP API's own connection to NATS: %w; allow two connections for each process", err)
	}
	return conn, jsapi.SetDomain(conn, jsapi.Domain(s.Conn))
}
