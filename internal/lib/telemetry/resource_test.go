package telemetry_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/lib/telemetry"
)

func TestAStrayEntryInTheResourceAttributesIsOnlyAWarning(t *testing.T) {
	t.Setenv("OTEL_SDK_DISABLED", "true")
	for _, attributes := range []string{"team=web,", ",team=web", "a=b, ,team=web", "stray,team=web"} {
		t.Setenv("OTEL_RESOURCE_ATTRIBUTES", attributes)
		var log strings.Builder
		started, err := telemetry.Start(t.Context(), "test", slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatalf("%q: %v", attributes, err)
		}
		page := httptest.NewRecorder()
		started.Metrics.ServeHTTP(page, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
		if err := started.Stop(t.Context()); err != nil {
			t.Error(err)
		}
		for _, want := range []string{`team="web"`, `service_name="gavel"`, "OTEL_RESOURCE_ATTRIBUTES"} {
			if !strings.Contains(page.Body.String()+log.String(), want) {
				t.Errorf("%q: neither the metrics nor the log have %s", attributes, want)
			}
		}
	}
}
