package publish

import (
	"context"
	"errors"
	"math"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const scope = "github.com/gavel/gavel/internal/publish"

// telemetry measures one publisher. Its labels come from the configuration
// and from fixed words, never from an event.
type telemetry struct {
	name     string
	labels   []attribute.KeyValue
	tracer   trace.Tracer
	events   metric.Int64Counter
	attempts metric.Float64Histogram
	gauges   metric.Registration
}

// newTelemetry starts the gauges. Only the owner reports them, so that a sum over processes is right.
func newTelemetry(registry *Registry, p Publisher) *telemetry {
	t := &telemetry{
		name: p.Name, tracer: otel.Tracer(scope),
		labels: []attribute.KeyValue{attribute.String("publisher", p.Name), attribute.String("kind", p.Kind)},
	}
	meter := otel.Meter(scope)
	var lag, parked metric.Int64ObservableGauge
	var errs [5]error
	t.events, errs[0] = meter.Int64Counter("gavel.publisher.events", metric.WithUnit("{event}"),
		metric.WithDescription("Events that were delivered or parked."))
	t.attempts, errs[1] = meter.Float64Histogram("gavel.publisher.attempt.duration", metric.WithUnit("s"),
		metric.WithDescription("Time that one attempt to deliver took."),
		metric.WithExplicitBucketBoundaries(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30))
	lag, errs[2] = meter.Int64ObservableGauge("gavel.publisher.lag", metric.WithUnit("{event}"),
		metric.WithDescription("Stored events that the publisher has yet to deal with."))
	parked, errs[3] = meter.Int64ObservableGauge("gavel.publisher.parked", metric.WithUnit("{event}"),
		metric.WithDescription("Events that wait for an operator to retry or discard them."))
	t.gauges, errs[4] = meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		// If NATS is down, skip these gauges and return no error, so that the other metrics are still collected.
		if status, err := registry.Status(ctx, p.Name); err == nil {
			observer.ObserveInt64(lag, int64(min(status.Lag, math.MaxInt64)), metric.WithAttributes(t.labels...))
			observer.ObserveInt64(parked, int64(status.Parked), metric.WithAttributes(t.labels...))
		}
		return nil
	}, lag, parked)
	if err := errors.Join(errs[:]...); err != nil {
		otel.Handle(err)
	}
	return t
}

func (t *telemetry) stop() {
	if t.gauges != nil {
		_ = t.gauges.Unregister()
	}
}

func (t *telemetry) settled(ctx context.Context, group []Message, result string) {
	t.events.Add(ctx, int64(len(group)), metric.WithAttributes(t.labels...), metric.WithAttributes(attribute.String("result", result)))
}

func (t *telemetry) attempted(ctx context.Context, took time.Duration, failure *Failure) {
	result := "ok"
	if failure != nil {
		result = "failed"
	}
	t.attempts.Record(ctx, took.Seconds(), metric.WithAttributes(t.labels...), metric.WithAttributes(attribute.String("result", result)))
}

// spans cover one delivery with its retries: one for each event, in that event's trace.
type spans []trace.Span

// start returns a context that carries the span of the group's first event.
func (t *telemetry) start(ctx context.Context, group []Message) (context.Context, spans) {
	started := make(spans, len(group))
	for i, message := range group {
		event := message.Event
		parent := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": event.Traceparent, "tracestate": event.Tracestate})
		_, started[i] = t.tracer.Start(parent, "deliver "+t.name, trace.WithSpanKind(trace.SpanKindConsumer),
			trace.WithAttributes(t.labels...), trace.WithAttributes(
				attribute.String("messaging.system", "nats"),
				attribute.String("messaging.operation.name", "deliver"),
				attribute.String("messaging.operation.type", "process"),
				attribute.String("messaging.consumer.group.name", consumerPrefix+t.name),
				attribute.String("cloudevents.event_id", event.ID),
				attribute.String("cloudevents.event_type", event.Type),
				attribute.String("cloudevents.event_subject", event.Subject),
				attribute.String("gavel.pipeline", message.Pipeline),
			))
	}
	return trace.ContextWithSpan(ctx, started[0]), started
}

func (s spans) failed(failure *Failure) {
	for _, span := range s {
		span.AddEvent("attempt failed", trace.WithAttributes(attribute.String("reason", failure.Reason)))
	}
}

func (s spans) end(failure *Failure, err error) {
	for _, span := range s {
		if failure != nil {
			span.SetStatus(codes.Error, failure.Reason)
		} else if err != nil {
			span.SetStatus(codes.Error, "stopped before it was delivered")
		}
		span.End()
	}
}
