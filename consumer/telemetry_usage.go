package consumer

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/gavel/gavel/events"
)

// usageMeters add up the usage that verdicts and answers report.
type usageMeters struct {
	tokens, unpriced metric.Int64Counter
	cost, time       metric.Float64Counter
}

// usageOf returns the usage that an event reports, or nil.
func usageOf(data events.Data) *events.Usage {
	switch data := data.(type) {
	case *events.Verdict:
		return data.Usage
	case *events.Answer:
		return data.Usage
	}
	return nil
}

func (m usageMeters) add(ctx context.Context, pipeline string, u *events.Usage) {
	name := attribute.String("pipeline", pipeline)
	labels := metric.WithAttributes(name)
	m.tokens.Add(ctx, u.InputTokens, metric.WithAttributes(name, attribute.String("direction", "input")))
	m.tokens.Add(ctx, u.OutputTokens, metric.WithAttributes(name, attribute.String("direction", "output")))
	m.time.Add(ctx, u.Seconds, labels)
	if u.CostUSD != nil {
		m.cost.Add(ctx, *u.CostUSD, labels)
	}
	if _, known := u.Cost(); !known {
		m.unpriced.Add(ctx, 1, labels)
	}
}
