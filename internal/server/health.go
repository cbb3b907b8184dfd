package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

// Ready returns nil while events are being processed, or else why they are not.
func (s *Service) Ready() error {
	if !s.Conn.IsConnected() {
		return errors.New("not connected to NATS")
	}
	for _, check := range s.checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// WaitReady returns once Ready would return nil, or ctx's error.
func (s *Service) WaitReady(ctx context.Context) error {
	if retry.Do(ctx, retry.Every(5*time.Millisecond), s.Ready) != nil {
		return ctx.Err()
	}
	return nil
}

func (s *Service) addHealth(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := s.Ready(); err != nil {
			http.Error(w, "not ready: "+err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintln(w, "ready")
	})
}
