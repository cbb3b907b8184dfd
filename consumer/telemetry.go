package consumer

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

const (
	scope = "github.com/gavel/gavel/consumer"
	// Senders choose pipeline names, and under some policies the outcomes. Values beyond these limits are all reported as otherLabel.
	maxPipelineLabels = 16
	maxOutcomeLabels  = 16
	otherLabel        = "(other)"
)

// telemetry measures a partition for as long as this worker owns it, through OpenTelemetry's global providers. Only the
// partition's loop calls its methods. The exception is emitting, which only reads its fields and is also called by runners.
type telemetry struct {
	worker                        *Worker
	tracer                        trace.Tracer
	verdicts, refusals, decisions metric.Int64Counter
	duration                      metric.Float64Histogram
	gauges                        metric.Registration
	usage                         usageMeters

	pipelines labels
	outcomes  map[string]labels // by policy
	// verdictOptions saves building the same attributes for every verdict (BenchmarkCountAVerdict).
	verdictOptions map[verdictLabels][]metric.AddOption
}

type verdictLabels struct {
	pipeline string
	effect   events.Effect
}

// labels are the values that one label has taken.
type labels map[string]bool

func (l labels) admit(value string, limit int) string {
	if !l[value] && len(l) >= limit {
		return otherLabel
	}
	l[value] = true
	return value
}

func newTelemetry(w *Worker, partition int) *telemetry {
	t := &telemetry{worker: w, tracer: otel.Tracer(scope), pipelines: labels{}, outcomes: map[string]labels{}}
	t.verdictOptions = map[verdictLabels][]metric.AddOption{}
	meter := otel.Meter(scope)
	where := metric.WithAttributes(attribute.String("partition", strconv.Itoa(partition)))
	var open, lag metric.Int64ObservableGauge
	var errs [11]error
	t.verdicts, errs[0] = meter.Int64Counter("gavel.verdicts", metric.WithUnit("{verdict}"), metric.WithDescription("Verdicts read from the log."))
	t.refusals, errs[1] = meter.Int64Counter("gavel.refusals", metric.WithUnit("{event}"), metric.WithDescription("Stored events that were refused."))
	t.decisions, errs[2] = meter.Int64Counter("gavel.decisions", metric.WithUnit("{decision}"), metric.WithDescription("Decisions made."))
	t.duration, errs[3] = meter.Float64Histogram("gavel.review.duration", metric.WithUnit("s"),
		metric.WithDescription("Log time from a review's first event to its decision."),
		metric.WithExplicitBucketBoundaries(0.1, 0.5, 1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 6*3600, 24*3600))
	open, errs[4] = meter.Int64ObservableGauge("gavel.reviews.open", metric.WithUnit("{review}"), metric.WithDescription("Reviews that wait for verdicts or answers."))
	lag, errs[5] = meter.Int64ObservableGauge("gavel.consumer.lag", metric.WithUnit("{event}"), metric.WithDescription("Stored events that the worker has yet to read."))
	t.usage.tokens, errs[6] = meter.Int64Counter("gavel.usage.tokens", metric.WithUnit("{token}"), metric.WithDescription("Tokens that verdicts and answers report."))
	t.usage.cost, errs[7] = meter.Float64Counter("gavel.usage.cost.usd", metric.WithUnit("{USD}"), metric.WithDescription("The known cost of verdicts and answers, in US dollars."))
	t.usage.time, errs[8] = meter.Float64Counter("gavel.usage.time", metric.WithUnit("s"), metric.WithDescription("Working time that verdicts and answers report."))
	t.usage.unpriced, errs[9] = meter.Int64Counter("gavel.usage.unpriced", metric.WithUnit("{event}"), metric.WithDescription("Verdicts and answers whose usage lacks all or part of its cost."))
	t.gauges, errs[10] = meter.RegisterCallback(func(_ context.Context, observer metric.Observer) error {
		w.mu.Lock()
		p := w.progress[partition]
		w.mu.Unlock()
		if p.running {
			observer.ObserveInt64(open, int64(p.open), where)
			observer.ObserveInt64(lag, int64(min(p.lag, math.MaxInt64)), where)
		}
		return nil
	}, open, lag)
	if err := errors.Join(errs[:]...); err != nil {
		otel.Handle(err)
	}
	return t
}

// stop ends the gauges. Only a partition's owner reports them, so that a sum over processes is right.
func (t *telemetry) stop() {
	if t.gauges != nil {
		_ = t.gauges.Unregister()
	}
}

func (t *telemetry) pipeline(name string) string {
	if _, configured := t.worker.config.Pipelines[name]; configured {
		return name
	}
	if !t.pipelines[name] && events.CheckPipeline(name) != nil {
		return otherLabel
	}
	return t.pipelines.admit(name, maxPipelineLabels)
}

func (t *telemetry) optionsFor(l verdictLabels) []metric.AddOption {
	options := t.verdictOptions[l]
	if options == nil {
		options = []metric.AddOption{metric.WithAttributes(attribute.String("pipeline", l.pipeline), attribute.String("effect", string(l.effect)))}
		t.verdictOptions[l] = options
	}
	return options
}

// applied counts an applied event and its effect. If the event carries a trace context, it adds a span to that trace.
func (t *telemetry) applied(ctx context.Context, in *aggregate.Input, receipt events.Receipt) {
	if in.Event.Type == events.TypeVerdict {
		t.verdicts.Add(ctx, 1, t.optionsFor(verdictLabels{t.pipeline(in.Key.Pipeline), receipt.Effect})...)
	}
	if usage := usageOf(in.Data); usage != nil && receipt.Effect == events.Accepted {
		t.usage.add(ctx, t.pipeline(in.Key.Pipeline), usage)
	}
	if receipt.Refusal != nil {
		t.refusals.Add(ctx, 1, metric.WithAttributes(attribute.String("pipeline", t.pipeline(in.Key.Pipeline)), attribute.String("code", string(receipt.Refusal.Code))))
	}
	if in.Event.Traceparent == "" {
		return
	}
	parent := remote(ctx, aggregate.Trace{Parent: in.Event.Traceparent, State: in.Event.Tracestate})
	if !trace.SpanContextFromContext(parent).IsValid() {
		return
	}
	if span := t.start(parent, "process", trace.SpanKindConsumer, in.Time); span.IsRecording() {
		describe(span, "process", in.Key.Pipeline, &in.Event)
		span.SetAttributes(text("gavel.sender", in.Sender), attribute.String("gavel.effect", string(receipt.Effect)))
		if receipt.Refusal != nil {
			span.SetAttributes(attribute.String("error.type", string(receipt.Refusal.Code)))
			span.SetStatus(codes.Error, receipt.Refusal.Message)
		}
		span.End()
	}
}

// emitting starts a span for an output. Its parent is the event that caused the output, and it links to the review's
// other traced events. The output carries the new span, so that subscribers continue the trace.
func (t *telemetry) emitting(ctx context.Context, output aggregate.Output, event *events.Event) {
	if _, refusal := output.Data.(*events.Refusal); refusal {
		return
	}
	decision, _ := output.Data.(*events.Decision)
	span := t.start(remote(ctx, aggregate.Trace{Parent: event.Traceparent, State: event.Tracestate}), "send", trace.SpanKindProducer, output.Time)
	if !span.IsRecording() {
		return
	}
	defer span.End()
	describe(span, "send", output.Key.Pipeline, event)
	for _, source := range output.Traces {
		if link := trace.LinkFromContext(remote(ctx, source)); link.SpanContext.IsValid() {
			span.AddLink(link)
		}
	}
	if decision != nil {
		span.SetName("decide " + decision.Policy)
		span.SetAttributes(attribute.String("gavel.outcome", decision.Outcome), attribute.String("gavel.gate", string(decision.Gate)),
			attribute.String("gavel.trigger", string(decision.Trigger)), attribute.Int("gavel.missing", decision.Missing))
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(trace.ContextWithSpan(ctx, span), carrier)
	event.Traceparent = carrier["traceparent"]
	event.Tracestate = carrier["tracestate"]
}

func (t *telemetry) decided(ctx context.Context, d *events.Decision) {
	if t.outcomes[d.Policy] == nil {
		t.outcomes[d.Policy] = labels{}
	}
	outcome := d.Outcome
	if d.Gate != events.GateNone {
		outcome = t.outcomes[d.Policy].admit(outcome, maxOutcomeLabels)
	}
	pipeline := attribute.String("pipeline", t.pipeline(d.Pipeline))
	policy := attribute.String("policy", d.Policy)
	t.duration.Record(ctx, d.DecidedAt.Sub(d.OpenedAt).Seconds(), metric.WithAttributes(pipeline, policy))
	t.decisions.Add(ctx, 1, metric.WithAttributes(pipeline, policy, attribute.String("outcome", outcome),
		attribute.String("gate", string(d.Gate)), attribute.String("trigger", string(d.Trigger))))
}

// start begins a span, backdated to when the event was stored, so that its length shows how long the event waited for a worker.
func (t *telemetry) start(ctx context.Context, name string, kind trace.SpanKind, stored time.Time) trace.Span {
	if now := time.Now(); stored.After(now) {
		stored = now
	}
	_, span := t.tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithTimestamp(stored))
	return span
}

func remote(ctx context.Context, from aggregate.Trace) context.Context {
	// Drop any span that the host program put in ctx, so that it does not become the event's parent.
	ctx = trace.ContextWithSpanContext(ctx, trace.SpanContext{})
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": from.Parent, "tracestate": from.State})
}

func describe(span trace.Span, operation, pipeline string, event *events.Event) {
	span.SetAttributes(
		attribute.String("messaging.system", "nats"), attribute.String("messaging.operation.name", operation), attribute.String("messaging.operation.type", operation),
		text("cloudevents.event_id", event.ID), text("cloudevents.event_type", event.Type), text("cloudevents.event_subject", event.Subject), text("gavel.pipeline", pipeline),
	)
}

// text makes an attribute from a sender's text, which may have any length. It also repairs invalid UTF-8, which would fail a whole export.
func text(key, value string) attribute.KeyValue {
	return attribute.String(key, strings.ToValidUTF8(value[:min(len(value), events.MaxNameBytes)], "\ufffd"))
}
