package server

import (
	"context"

	"github.com/gavel/gavel/internal/lib/telemetry"
)

// addTelemetry comes before the parts, which take their instruments from the providers that it installs.
func (s *Service) addTelemetry(ctx context.Context) (err error) {
	s.telemetry, err = telemetry.Start(ctx, s.Version, s.Logger)
	return err
}

// stopTelemetry does not fail the service: no decision depends on it.
func (s *Service) stopTelemetry(ctx context.Context) {
	if s.telemetry == nil {
		return
	}
	if err := s.telemetry.Stop(ctx); err != nil {
		s.Logger.Warn("the last traces or metrics were not exported", "error", err)
	}
}
