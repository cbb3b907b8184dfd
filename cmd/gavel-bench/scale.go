package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
)

// manyOpen opens reviews with three verdicts each, kills and restarts the program, and lets 1,000 a second expire.
// The restart comes first, so each review has to be read back from the log when its time is up.
func manyOpen(ctx context.Context, r *rig) (figures, error) {
	open := cmp.Or(r.reviews, 100_000)
	expiring := open / 10
	p, err := r.serve(ctx)
	if err != nil {
		return nil, err
	}
	first := time.Now().Add(15*time.Second + time.Duration(open)*time.Second/2000)
	_, err = r.publish(ctx, func(yield func(input) bool) {
		for review := range open + expiring {
			timeout := events.Duration(time.Until(first.Add(time.Duration(review) * time.Millisecond)))
			opened := input{r.pipelineOf(review), events.SenderPipeline, reviewID(review), &events.Opened{Settings: events.Settings{Timeout: timeout}}}
			if !yield(opened) || !yield(r.verdict(review, 0)) || !yield(r.verdict(review, 1)) || !yield(r.verdict(review, 2)) {
				return
			}
		}
	})
	if err == nil {
		err = r.awaitCount(ctx, "KV_"+r.storage.Namespace.Bucket(), open+expiring)
	}
	if err != nil {
		return nil, err
	}
	loaded, err := p.peakMiB()
	if err != nil {
		return nil, err
	}
	if p, err = r.restart(ctx, p); err != nil {
		return nil, err
	}
	if time.Now().After(first) {
		return nil, errors.New("the first deadline passed before the reviews were loaded; try fewer with --reviews")
	}
	var wrong error
	late, err := r.lateness(ctx, "", expiring, func(d *events.Decision) time.Time {
		due := d.OpenedAt.Add(time.Duration(d.Settings.Timeout))
		if d.Trigger != events.TriggerTimeout || d.Missing != len(judges)-3 || d.DecidedAt.Before(due) {
			wrong = fmt.Errorf("%s ended by %s at %s without %d votes; it should have timed out at %s with three", d.Review, d.Trigger, d.DecidedAt, d.Missing, due)
		}
		return due
	})
	if err = cmp.Or(err, wrong); err != nil {
		return nil, err
	}
	restarted, err := p.peakMiB()
	return append(figures{{"open_reviews", float64(open)}, {"peak_memory_mib", max(loaded, restarted)}, {"restart_to_ready_seconds", p.startup.Seconds()}},
		delays("deadline_to_decision", late)...), err
}

// history measures the same things twice, the second time with ten times the finished reviews. The
// worker is a process of its own, started afresh each time, so that its memory is not the server's.
func history(ctx context.Context, r *rig) (all figures, err error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	most := cmp.Or(r.reviews, 1_000_000)
	backlog := r.verdicts / len(judges)
	decided := 0
	for round, size := range []int{most / 10, most} {
		filling, err := r.fill(ctx, decided, size)
		decided = max(decided, size)
		if err != nil {
			return nil, err
		}
		if _, err := r.publish(ctx, r.backlog(decided, backlog, interleaved)); err != nil {
			return nil, err
		}
		decided += backlog
		took, draining, err := r.work(ctx, decided)
		if err == nil {
			_, err = r.verify(ctx, r.storage.Namespace.DecisionStream(), backlog)
		}
		if err != nil {
			return nil, err
		}
		show, wait, err := r.lookups(ctx, most/10)
		if err != nil {
			return nil, err
		}
		name := []string{"small_history_", "large_history_"}[round]
		all = append(all, figure{name + "reviews", float64(size)}, figure{name + "verdicts_per_second", perSecond(backlog*len(judges), took)},
			figure{name + "show_ms", show}, figure{name + "wait_ms", wait}, figure{name + "worker_mib", max(filling, draining)})
	}
	return all, nil
}

// fill adds decided reviews until the history has size of them, and returns the worker's peak memory.
func (r *rig) fill(ctx context.Context, decided, size int) (peakMiB float64, err error) {
	note("finishing %d reviews", size)
	if _, err := r.publish(ctx, r.finished(decided, size-decided)); err != nil {
		return 0, err
	}
	_, peakMiB, err = r.work(ctx, max(decided, size))
	return peakMiB, err
}

// finished yields short reviews of one seat. They are cheap to decide, but each adds a key and a decision subject, as a real one does.
func (r *rig) finished(first, count int) iter.Seq[input] {
	return func(yield func(input) bool) {
		for review := first; review < first+count; review++ {
			pipeline, id := r.pipelineOf(review), reviewID(review)
			if !yield(input{pipeline, events.SenderPipeline, id, &events.Opened{Settings: events.Settings{Size: 1}}}) ||
				!yield(input{pipeline, judges[0], id, &events.Verdict{Verdict: "approve"}}) {
				return
			}
		}
	}
}

// work runs a worker until this many reviews are decided and have their records.
func (r *rig) work(ctx context.Context, decided int) (took time.Duration, peakMiB float64, err error) {
	began := time.Now()
	p, err := r.launch(ctx, "--nats", r.address, "--creds", r.creds)
	if err != nil {
		return 0, 0, err
	}
	ns := r.storage.Namespace
	if err := cmp.Or(r.awaitCount(ctx, ns.DecisionStream(), decided), r.awaitCount(ctx, "KV_"+ns.Bucket(), decided)); err != nil {
		return 0, 0, err
	}
	took = time.Since(began)
	peakMiB, err = p.peakMiB()
	return took, peakMiB, errors.Join(err, p.stop())
}

// lookups gives the median milliseconds to show, and to wait for, one of the oldest reviews.
func (r *rig) lookups(ctx context.Context, among int) (show, wait float64, err error) {
	reader, err := consumer.NewReader(ctx, r.js.Conn(), r.storage.Namespace, engine)
	if err != nil {
		return 0, 0, err
	}
	var shows, waits []float64
	for review := 0; review < among; review += max(among/200, 1) {
		pipeline, id := r.pipelineOf(review), reviewID(review)
		shown, showErr := timed(func() error { _, err := reader.Show(ctx, pipeline, id); return err })
		waited, waitErr := timed(func() error { _, err := r.client.Wait(ctx, pipeline, id); return err })
		if err := errors.Join(showErr, waitErr); err != nil {
			return 0, 0, fmt.Errorf("%s: %w", id, err)
		}
		shows = append(shows, milliseconds(shown))
		waits = append(waits, milliseconds(waited))
	}
	return quantile(shows, 0.5), quantile(waits, 0.5), nil
}
