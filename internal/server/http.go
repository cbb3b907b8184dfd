package server

import (
	"context"
	"net/http"

	"github.com/gavel/gavel/internal/server/console"
	"github.com/gavel/gavel/internal/server/httpapi"
)

// checkAddress lets a process without the API listen anywhere: it has only its health and metrics to show.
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
	s.parts = append(s.parts, func(ctx context.Context) error { return httpapi.Serve(ctx, s.Listener, outer, s.Logger) })
	if !s.has(HTTP) {
		return nil
	}
	api, err := httpapi.New(ctx, httpapi.Options{Conn: s.Conn, Engine: s.Engine, Config: s.Config, Logger: s.Logger})
	if err != nil {
		return err
	}
	s.mux.Handle("/", api)
	s.parts = append(s.parts, api.Run)
	return console.Register(s.mux)
}
