package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/internal/broker/logreader"
)

// contender is a consumer that is measured while verdicts arrive. All have the same senders and the same subscriber.
type contender struct {
	name string
	// stream is the stream that it writes to. run consumes the log, starting at the sequence from, until its context ends.
	stream string
	run    func(ctx context.Context, from uint64) error
	// decides is set if it writes real decisions. They are then checked.
	decides bool
}

func (r *rig) gavelContender() contender {
	return contender{name: "gavel", stream: r.storage.Namespace.DecisionStream(), decides: true, run: func(ctx context.Context, _ uint64) error {
		stop, err := r.startWorkers(ctx)
		if err != nil {
			return err
		}
		<-ctx.Done()
		return stop()
	}}
}

// trial sends verdicts at a rate for a time. For each review, it gives the milliseconds
// from when its last verdict was due to be sent until a subscriber had its decision.
type trial func(perSecond float64, lasting time.Duration) ([]float64, error)

// against runs a contender while measure makes its trials. Gavel must be the first, because it reads the whole log.
func (r *rig) against(ctx context.Context, c contender, measure func(trial) error) error {
	last, err := logreader.Open(r.js, r.storage.Namespace.LogStream()).LastSequence(ctx)
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	group, running := errgroup.WithContext(running)
	group.Go(func() error { return c.run(running, last+1) })
	sent := 0
	try := func(perSecond float64, lasting time.Duration) ([]float64, error) {
		reviews := max(int(perSecond*lasting.Seconds())/len(judges), 1)
		sent += reviews
		return r.try(running, c.stream, sent-reviews, reviews, perSecond)
	}
	// Warm up with a trial that is not measured.
	_, err = try(500, 100*time.Millisecond)
	if err == nil {
		err = measure(try)
	}
	stop()
	if failure := group.Wait(); !errors.Is(failure, context.Canceled) {
		err = errors.Join(failure, err)
	}
	if err == nil && c.decides {
		_, err = r.verify(ctx, c.stream, sent)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	return nil
}

// try runs one trial. The stream must already hold one message for each review numbered below first.
func (r *rig) try(ctx context.Context, stream string, first, reviews int, perSecond float64) ([]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute+time.Duration(float64(reviews*len(judges))/perSecond)*time.Second)
	defer cancel()
	due, received := make([]time.Time, reviews), make([]time.Time, reviews)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		// Latency is measured from when a verdict was due, not from when it was sent, so a sender's own delay counts.
		next := time.Now()
		return r.send(ctx, func(yield func(input) bool) {
			for in := range r.staggered(first, reviews) {
				next = next.Add(time.Duration(float64(time.Second) / perSecond))
				time.Sleep(time.Until(next))
				due[reviewIn([]byte(in.review))-first] = next
				if !yield(in) {
					return
				}
			}
		})
	})
	group.Go(func() error {
		left := reviews
		for batch, err := range logreader.Open(r.subscriber, stream).Follow(ctx, ">", uint64(first)+1) {
			for _, entry := range batch.Entries {
				received[reviewIn(entry.Body)-first] = time.Now()
				left--
			}
			if err != nil || left == 0 {
				return err
			}
		}
		return ctx.Err()
	})
	err := group.Wait()
	late := make([]float64, reviews)
	for i := range late {
		late[i] = milliseconds(received[i].Sub(due[i]))
	}
	return late, err
}

// send publishes each input separately, as independent judges do. If r.shared is set, it sends them all through one client instead.
func (r *rig) send(ctx context.Context, inputs iter.Seq[input]) error {
	if !r.shared {
		_, err := r.publish(ctx, inputs)
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(inFlight)
	for in := range inputs {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			event, err := in.event()
			if err == nil {
				_, err = r.client.Publish(ctx, in.pipeline, in.sender, event)
			}
			return err
		})
	}
	return group.Wait()
}

// reviewIn returns the number of the first review that a text names. Parsing a whole decision would slow the subscriber.
func reviewIn(text []byte) int {
	_, rest, _ := bytes.Cut(text, []byte(reviewPrefix))
	digits, _, _ := bytes.Cut(rest, []byte(`"`))
	review, _ := strconv.Atoi(string(digits))
	return review
}

// sustained finds the highest rate at which gavel, and then the recipe, keep p99 under 100 ms.
func sustained(ctx context.Context, r *rig) (figures, error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	if _, err := r.sideStream(ctx, "RECIPE"); err != nil {
		return nil, err
	}
	recipe := contender{name: "the recipe", stream: r.side("RECIPE"), decides: true, run: func(ctx context.Context, from uint64) error {
		return r.recipe(ctx, from, math.MaxInt)
	}}
	var rates [2]float64
	for i, c := range []contender{r.gavelContender(), recipe} {
		err := r.against(ctx, c, func(try trial) (err error) {
			rates[i], err = highestRate(func(perSecond float64) (bool, error) {
				late, err := try(perSecond, r.trial)
				return quantile(late, 0.99) < 100, err
			})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return figures{{"verdicts_per_second", rates[0]}, {"recipe_verdicts_per_second", rates[1]}, {"times_the_recipe", rates[0] / rates[1]}}, nil
}

// highestRate returns the highest rate that holds, to within 10%. It doubles or halves the rate until one holds and one
// fails, and then bisects. A rate must fail twice to count as failed, because one slow fsync would otherwise end the search.
func highestRate(holds func(perSecond float64) (bool, error)) (float64, error) {
	const start, lowest = 1000, 10
	good, bad := 0.0, math.Inf(1)
	for rate := float64(start); bad > 1.1*good; {
		held, err := holds(rate)
		if err == nil && !held {
			held, err = holds(rate)
		}
		if err != nil {
			return 0, err
		}
		if held {
			good = rate
		} else {
			bad = rate
		}
		switch {
		case bad < lowest:
			return 0, errors.New("no rate keeps p99 under 100 ms")
		case good == 0:
			rate /= 2
		case math.IsInf(bad, 1):
			rate *= 2
		default:
			rate = math.Sqrt(good * bad)
		}
	}
	return good, nil
}

// besideRelay times gavel, and then a bare relay, at 1,000 verdicts a second.
func besideRelay(ctx context.Context, r *rig) (figures, error) {
	if err := r.setUp(ctx); err != nil {
		return nil, err
	}
	if _, err := r.sideStream(ctx, "FLOOR"); err != nil {
		return nil, err
	}
	var late [2][]float64
	for i, c := range []contender{r.gavelContender(), {name: "the relay", stream: r.side("FLOOR"), run: r.relay}} {
		err := r.against(ctx, c, func(try trial) (err error) {
			late[i], err = try(1000, 8*r.trial)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	all := append(delays("gavel", late[0]), delays("relay", late[1])...)
	return append(all, figure{"p99_times_the_relay", quantile(late[0], 0.99) / quantile(late[1], 0.99)}), nil
}

// relay reads every verdict, and writes a decision-sized message after the last verdict of each review. It has no parsing and no state.
func (r *rig) relay(ctx context.Context, from uint64) error {
	const decisionBytes = 9000
	out := pipe{js: r.js}
	for batch, err := range logreader.Open(r.js, r.storage.Namespace.LogStream()).Follow(ctx, r.verdictFilter(), from) {
		for _, entry := range batch.Entries {
			if err == nil && strings.HasSuffix(entry.Subject, judges[len(judges)-1]) {
				body := make([]byte, decisionBytes)
				copy(body, entry.Body)
				err = out.send(ctx, &nats.Msg{Subject: r.side("FLOOR") + "." + strconv.FormatUint(entry.Sequence, 10), Data: body})
			}
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
