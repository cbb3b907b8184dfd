// Package telemetry sets up OpenTelemetry for a process. The packages that
// measure use the global API, which does nothing until Start is called.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/contrib/exporters/autoexport"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	bridge "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"golang.org/x/sync/errgroup"
)

// flushTimeout keeps a collector that is down from holding up a shutdown.
const flushTimeout = 3 * time.Second

// Telemetry is a process's providers.
type Telemetry struct {
	// Metrics serves Prometheus's text format.
	Metrics http.Handler
	stops   []func(context.Context) error
}

// Start installs the global providers, as the OTEL_* variables say. With none set, nothing is exported.
func Start(ctx context.Context, version string, logger *slog.Logger) (*Telemetry, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("OpenTelemetry reports an error", "error", err) }))
	otel.SetTextMapPropagator(propagation.TraceContext{})
	// The environment comes last, so that it wins.
	about, err := resource.New(ctx, resource.WithTelemetrySDK(), resource.WithAttributes(
		attribute.String("service.name", "gavel"), attribute.String("service.version", version), attribute.String("service.instance.id", uuid.NewString()),
	), resource.WithFromEnv())
	if errors.Is(err, resource.ErrPartialResource) {
		logger.Warn("OTEL_RESOURCE_ATTRIBUTES has an entry that is empty or is not key=value; the other entries are used")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read OTEL_RESOURCE_ATTRIBUTES, which takes key=value,key=value: %w", err)
	}
	t := new(Telemetry)
	if err := t.startMetrics(ctx, about); err != nil {
		return nil, fmt.Errorf("cannot export metrics: %w; check OTEL_METRICS_EXPORTER and OTEL_EXPORTER_OTLP_PROTOCOL", err)
	}
	if err := t.startTraces(ctx, about); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot export traces: %w; check OTEL_TRACES_EXPORTER and OTEL_EXPORTER_OTLP_PROTOCOL", err), t.Stop(ctx))
	}
	return t, nil
}

// Stop sends what has not been sent, even if ctx has ended.
func (t *Telemetry) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	var stopping errgroup.Group
	for _, stop := range t.stops {
		stopping.Go(func() error { return stop(ctx) })
	}
	return stopping.Wait()
}

// exports reports whether the environment asks to export a signal, such as TRACES. The SDK cannot decide this:
// with no variable set it would export to localhost, and it ignores OTEL_SDK_DISABLED.
func exports(signal string) bool {
	exporter := os.Getenv("OTEL_" + signal + "_EXPORTER")
	if strings.EqualFold(strings.TrimSpace(os.Getenv("OTEL_SDK_DISABLED")), "true") || exporter == "none" {
		return false
	}
	return exporter != "" || os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT") != "" || os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT") != ""
}

func (t *Telemetry) startMetrics(ctx context.Context, about *resource.Resource) error {
	const scrapesAtOnce = 4
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	scraped, err := bridge.New(bridge.WithRegisterer(registry), bridge.WithoutScopeInfo())
	if err != nil {
		return err
	}
	options := []metric.Option{metric.WithResource(about), metric.WithReader(scraped)}
	if exports("METRICS") {
		pushed, err := autoexport.NewMetricReader(ctx)
		if err != nil {
			return err
		}
		options = append(options, metric.WithReader(pushed))
	}
	provider := metric.NewMeterProvider(options...)
	otel.SetMeterProvider(provider)
	t.Metrics = promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: scrapesAtOnce, ErrorHandling: promhttp.ContinueOnError})
	t.stops = append(t.stops, provider.Shutdown)
	return nil
}

func (t *Telemetry) startTraces(ctx context.Context, about *resource.Resource) error {
	if !exports("TRACES") {
		otel.SetTracerProvider(noop.NewTracerProvider())
		return nil
	}
	exporter, err := autoexport.NewSpanExporter(ctx)
	if err != nil {
		return err
	}
	provider := trace.NewTracerProvider(trace.WithResource(about), trace.WithBatcher(exporter))
	otel.SetTracerProvider(provider)
	t.stops = append(t.stops, provider.Shutdown)
	return nil
}
