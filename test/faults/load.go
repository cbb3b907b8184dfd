//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/internal/lib/retry"
)

// load sends the plan as careful senders would: each event until the server acknowledges it.
type load struct {
	*site
	reviews []*review
	mu      sync.Mutex
}

// batches returns the number of reviews in each batch.
func batches(reviews []*review) map[string]int {
	sizes := map[string]int{}
	for _, r := range reviews {
		if r.batch != "" {
			sizes[r.batch]++
		}
	}
	return sizes
}

func (l *load) openBatches(ctx context.Context) error {
	for batch, size := range batches(l.reviews) {
		body := fmt.Sprintf(`{"specversion":"1.0","source":"faults","id":"1","type":"gavel.batch.opened.v1","subject":%q,"data":{"reviews":%d,"policy":"vote","judges":["j0","j1","j2"],"timeout":"1h"}}`, batch, size)
		if err := l.store(ctx, batchPipeline, &event{sender: "pipeline", body: body}); err != nil {
			return err
		}
	}
	return nil
}

func (l *load) send(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	// Limit the senders in flight, so that those held up by a fault do not all resend at once.
	places := make(chan struct{}, 1000)
	began := time.Now()
	for _, r := range l.reviews {
		if r.start < 0 {
			continue
		}
		if retry.Sleep(ctx, time.Until(began.Add(r.start))) != nil {
			break
		}
		places <- struct{}{}
		group.Go(func() error {
			defer func() { <-places }()
			return l.sendReview(ctx, group, r)
		})
	}
	if err := cmp.Or(context.Cause(ctx), group.Wait()); err != nil {
		return err
	}
	l.say("every event is acknowledged")
	return nil
}

func (l *load) sendReview(ctx context.Context, resends *errgroup.Group, r *review) error {
	after := func(delay time.Duration, e *event) error {
		if err := retry.Sleep(ctx, delay); err != nil {
			return err
		}
		return l.store(ctx, r.pipeline, e)
	}
	for _, e := range r.events {
		if err := after(e.delay, e); err != nil {
			return err
		}
		for _, delay := range e.resends {
			resends.Go(func() error { return after(delay, e) })
		}
	}
	if r.next != nil {
		return l.sendReview(ctx, resends, r.next)
	}
	return nil
}

func (l *load) store(ctx context.Context, pipeline string, e *event) error {
	js := l.js
	if e.sender == "pipeline" {
		js = l.pipeline
	}
	// With a fixed timeout, the resends of a thousand senders would keep a slow disk from ever catching up.
	timeouts := retry.Doubling(2*time.Second, 16*time.Second)
	return eventually(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, timeouts.NextBackOff())
		defer cancel()
		ack, err := js.Publish(ctx, "gavel.in."+pipeline+"."+e.sender, []byte(e.body))
		if err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			e.acknowledged = append(e.acknowledged, ack.Sequence)
		}
		return err
	})
}

// measureTakeover kills a worker, and times how long the others take to decide a review in each pipeline. Those reviews end by timeout.
func (l *load) measureTakeover(ctx context.Context, victim int) (time.Duration, error) {
	began := time.Now()
	l.workers[victim].kill()
	for _, pipeline := range pipelines {
		r := &review{pipeline: pipeline, id: "takeover", policy: "vote", seats: judges[:1], timeout: 100 * time.Millisecond, start: -1}
		r.open()
		if err := l.store(ctx, pipeline, r.events[0]); err != nil {
			return 0, err
		}
		l.reviews = append(l.reviews, r)
	}
	if err := eventually(ctx, func() error { return l.holds(ctx, decisionStream, len(pipelines)) }); err != nil {
		return 0, err
	}
	took := time.Since(began)
	l.say("the others took over from %s in %.1fs", l.workers[victim].name, took.Seconds())
	return took, l.workers[victim].start()
}
