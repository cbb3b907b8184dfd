package httpapi

import (
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

type telemetry struct {
	tracer   trace.Tracer
	duration metric.Float64Histogram
}

func newTelemetry() telemetry {
	const scope = "github.com/gavel/gavel/internal/server/httpapi"
	duration, err := otel.Meter(scope).Float64Histogram("http.server.request.duration", metric.WithUnit("s"),
		metric.WithDescription("Time to answer a request to the API."),
		metric.WithExplicitBucketBoundaries(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60))
	if err != nil {
		otel.Handle(err)
	}
	return telemetry{otel.Tracer(scope), duration}
}

// observe measures a call, by its route's pattern and never its path. Reads get
// no span unless the caller is tracing, or an open console would fill the traces.
func (t telemetry) observe(c *call, route route) (done func()) {
	method, path, _ := strings.Cut(route.pattern, " ")
	labels := []attribute.KeyValue{attribute.String("http.request.method", method), attribute.String("http.route", path)}
	start := time.Now()
	span := trace.SpanFromContext(c.ctx)
	c.ctx = propagation.TraceContext{}.Extract(c.ctx, propagation.HeaderCarrier(c.r.Header))
	if method != http.MethodGet || trace.SpanContextFromContext(c.ctx).IsValid() {
		c.ctx, span = t.tracer.Start(c.ctx, route.pattern, trace.WithSpanKind(trace.SpanKindServer))
	}
	return func() {
		if c.status != 0 {
			labels = append(labels, attribute.Int("http.response.status_code", c.status))
		}
		span.SetAttributes(labels...)
		if c.status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, http.StatusText(c.status))
		}
		span.End()
		t.duration.Record(c.ctx, time.Since(start).Seconds(), metric.WithAttributes(labels...))
	}
}

// trace is the context for an event that has none of its own: this call's span, or with tracing off the caller's.
func (c *call) trace() (parent, state string) {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(c.ctx, carrier)
	return carrier["traceparent"], carrier["tracestate"]
}
