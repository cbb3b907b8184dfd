// Package inprocesstest starts the real service for a test.
package inprocesstest

import (
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// Start runs a service on a temporary folder and a free loopback port until the test ends.
func Start(t testing.TB, pipelines map[string]aggregate.Pipeline) *inprocess.Service {
	t.Helper()
	service, err := inprocess.Start(t.Context(), inprocess.Options{Options: embedded.Options{Dir: t.TempDir(), Listen: "127.0.0.1:0"}, Pipelines: pipelines})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := service.Close(); err != nil {
			t.Error(err)
		}
	})
	return service
}
