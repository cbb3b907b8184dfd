package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/gavel/gavel/internal/audit"
)

// throughput drains one backlog in four ways, on one server.
func throughput(ctx context.Context, r *rig) (figures, error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	reviews := r.verdicts / len(judges)
	verdicts := reviews * len(judges)
	verdictBytes, err := r.publish(ctx, r.backlog(0, reviews, interleaved))
	if err != nil {
		return nil, err
	}
	var decisionBytes int
	var rates, costs [4]float64
	for i, way := range []struct {
		name        string
		drain, then func() error
	}{
		{"gavel", func() error { return r.profiled(func() error { return r.drain(ctx, reviews) }) }, func() (err error) {
			decisionBytes, err = r.verify(ctx, r.storage.Namespace.DecisionStream(), reviews)
			return err
		}},
		{"the recipe", func() error { return r.recipe(ctx, 1, verdicts) }, func() error {
			_, err := r.verify(ctx, r.side("RECIPE"), reviews)
			return err
		}},
		{"the floor", func() error { return r.floor(ctx, verdicts, decisionBytes) }, func() error { return r.awaitCount(ctx, r.side("FLOOR"), reviews) }},
		{"replay", func() error { return r.replay(ctx, reviews) }, ctx.Err},
	} {
		runtime.GC() // so that no measurement includes collecting the previous one's garbage
		used := processorTime()
		took, err := timed(way.drain)
		costs[i] = microsecondsEach(verdicts, processorTime()-used)
		if err == nil {
			err = way.then()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", way.name, err)
		}
		rates[i] = perSecond(verdicts, took)
	}
	return figures{
		{"verdicts_per_second", rates[0]}, {"recipe_verdicts_per_second", rates[1]}, {"floor_verdicts_per_second", rates[2]}, {"replay_verdicts_per_second", rates[3]},
		{"times_the_recipe", rates[0] / rates[1]}, {"percent_of_the_floor", 100 * rates[0] / rates[2]},
		{"processor_us_a_verdict", costs[0]}, {"recipe_processor_us_a_verdict", costs[1]}, {"floor_processor_us_a_verdict", costs[2]},
		{"verdicts", float64(verdicts)}, {"verdict_bytes", float64(verdictBytes)}, {"decision_bytes", float64(decisionBytes)},
	}, nil
}

// beyondCache drains an ordinary backlog, and then one in which each judge goes through every review before the next begins.
func beyondCache(ctx context.Context, r *rig) (figures, error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	open := cmp.Or(r.reviews, 50_000)
	ordinary := max(open/5, 1)
	var rates, costs [2]float64
	decided := 0
	for i, backlog := range []struct{ reviews, window int }{{ordinary, interleaved}, {open, open}} {
		if _, err := r.publish(ctx, r.backlog(decided, backlog.reviews, backlog.window)); err != nil {
			return nil, err
		}
		decided += backlog.reviews
		runtime.GC()
		used := processorTime()
		took, err := timed(func() error { return r.profiled(func() error { return r.drain(ctx, decided) }) })
		costs[i] = microsecondsEach(backlog.reviews*len(judges), processorTime()-used)
		if err == nil {
			_, err = r.verify(ctx, r.storage.Namespace.DecisionStream(), min(backlog.reviews, interleaved))
		}
		if err != nil {
			return nil, err
		}
		rates[i] = perSecond(backlog.reviews*len(judges), took)
	}
	return figures{
		{"open_reviews", float64(open)}, {"verdicts_per_second", rates[1]},
		{"backlog_verdicts_per_second", rates[0]}, {"percent_of_the_backlog_rate", 100 * rates[1] / rates[0]},
		{"processor_us_a_verdict", costs[1]}, {"backlog_processor_us_a_verdict", costs[0]},
	}, nil
}

func timed(work func() error) (time.Duration, error) {
	began := time.Now()
	err := work()
	return time.Since(began), err
}

// drain runs the workers from their start until there are this many decisions and all state is stored.
func (r *rig) drain(ctx context.Context, decisions int) error {
	stop, err := r.startWorkers(ctx)
	if err != nil {
		return err
	}
	if err := r.awaitCount(ctx, r.storage.Namespace.DecisionStream(), decisions); err != nil {
		return err
	}
	return stop()
}

func (r *rig) replay(ctx context.Context, reviews int) error {
	summary, err := audit.Service(ctx, r.js.Conn(), r.storage.Namespace, audit.Options{Engine: engine, Problem: func(audit.Problem) {}})
	if err == nil && (summary.Same != reviews || summary.Problems+summary.Reworded > 0) {
		return fmt.Errorf("of %d reviews, the replay found %+v", reviews, summary)
	}
	return err
}
