package main

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// latency sends 1,000 verdicts a second for 20 seconds to the real program.
func latency(ctx context.Context, r *rig) (figures, error) {
	const reviews, perSecond = 4000, 1000
	if _, err := r.serve(ctx); err != nil {
		return nil, err
	}
	var late []float64
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		late, err = r.lateness(ctx, "", reviews, decidedAt)
		return err
	})
	group.Go(func() error {
		_, err := r.publish(ctx, paced(r.staggered(0, reviews), perSecond))
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	_, err := r.verify(context.WithoutCancel(ctx), r.storage.Namespace.DecisionStream(), reviews)
	return delays("verdict_to_decision", late), err
}

// staggered yields every verdict on some reviews, such that one review opens as another ends.
func (r *rig) staggered(first, count int) iter.Seq[input] {
	const apart = 10
	return func(yield func(input) bool) {
		for step := range count + apart*len(judges) {
			for judge := range judges {
				if review := step - apart*judge; review >= 0 && review < count && !yield(r.verdict(first+review, judge)) {
					return
				}
			}
		}
	}
}

// paced yields the inputs at a fixed rate, and catches up after a delay. Otherwise a service that slowed the sender would look faster.
func paced(inputs iter.Seq[input], perSecond int) iter.Seq[input] {
	return func(yield func(input) bool) {
		due := time.Now()
		for l := range inputs {
			due = due.Add(time.Second / time.Duration(perSecond))
			time.Sleep(time.Until(due))
			if !yield(l) {
				return
			}
		}
	}
}

// decidedAt returns the time at which the review's last verdict was stored.
func decidedAt(d *events.Decision) time.Time { return d.DecidedAt }

// lateness subscribes to a pipeline's decisions, and gives the milliseconds by which each came after its due time.
func (r *rig) lateness(ctx context.Context, pipeline string, count int, due func(*events.Decision) time.Time) (late []float64, err error) {
	conn, err := r.connect()
	if err != nil {
		return nil, err
	}
	subscriber, err := client.New(conn, client.Options{Namespace: r.storage.Namespace})
	if err != nil {
		return nil, err
	}
	for stored, err := range subscriber.Decisions(ctx, pipeline, client.FromStart) {
		if err != nil {
			return nil, err
		}
		late = append(late, milliseconds(time.Since(due(stored.Data))))
		if len(late) == count {
			break
		}
	}
	return late, nil
}

const loud = "loud"

// neighbours measures the latency of quiet pipelines while another pipeline gets a burst of verdicts.
func neighbours(ctx context.Context, r *rig) (figures, error) {
	return r.beside(ctx, r.backlog(0, r.verdicts/len(judges), interleaved), 15*r.trial)
}

// besideLargest times quiet pipelines while the largest review arrives and is decided.
func besideLargest(ctx context.Context, r *rig) (figures, error) {
	lasting := 10 * r.trial
	all, err := r.beside(ctx, slices.Values(largestReview()), lasting)
	if err != nil {
		return nil, err
	}
	stored, err := logreader.Open(r.js, r.storage.Namespace.DecisionStream()).Last(ctx, r.storage.Namespace.Decision(loud, "largest"))
	if err != nil {
		return nil, fmt.Errorf("the largest review was not decided in %s; raise --trial: %w", lasting, err)
	}
	d, err := r.client.Wait(ctx, loud, "largest")
	if err != nil || d.Missing > 0 {
		return nil, errors.Join(errors.New("the largest review was not decided on all its votes"), err)
	}
	return append(all, figure{"largest_review_ms", milliseconds(stored.Time.Sub(d.DecidedAt))}), nil
}

// beside measures two quiet pipelines while the pipeline loud gets the load. One shares its partition. Each decides 20 reviews a second.
func (r *rig) beside(ctx context.Context, load iter.Seq[input], lasting time.Duration) (figures, error) {
	if _, err := r.serve(ctx); err != nil {
		return nil, err
	}
	const perSecond = 100
	reviews := max(int(perSecond*lasting.Seconds())/len(judges), 1)
	var late [2][]float64
	group, ctx := errgroup.WithContext(ctx)
	for i, same := range []bool{true, false} {
		quiet := pipelineBeside(loud, same)
		group.Go(func() (err error) {
			late[i], err = r.lateness(ctx, quiet, reviews, decidedAt)
			return err
		})
		group.Go(func() error {
			_, err := r.publish(ctx, paced(into(quiet, r.backlog(0, reviews, 1)), perSecond))
			return err
		})
	}
	group.Go(func() error {
		_, err := r.publish(ctx, into(loud, load))
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return figures{{"same_partition_max_ms", quantile(late[0], 1)}, {"other_partition_max_ms", quantile(late[1], 1)}}, nil
}

// largestReview has the most seats and the most findings that a review may have, and nearly the most bytes.
func largestReview() []input {
	const findings = events.MaxPoints / events.MaxSeats
	inputs := []input{{sender: events.SenderPipeline, review: "largest", data: &events.Opened{Settings: events.Settings{Size: events.MaxSeats}}}}
	for seat := range events.MaxSeats {
		v := &events.Verdict{Verdict: "reject"}
		for len(v.Findings) < findings {
			for _, finding := range verdictOf(len(v.Findings)+seat/len(judges)*findings, seat%len(judges)).Findings {
				finding.Detail += " " + strings.Join(effects[:4], " ")
				v.Findings = append(v.Findings, finding)
			}
		}
		inputs = append(inputs, input{sender: "judge-" + strconv.Itoa(seat), review: "largest", data: v})
	}
	return inputs
}

func into(pipeline string, inputs iter.Seq[input]) iter.Seq[input] {
	return func(yield func(input) bool) {
		for l := range inputs {
			l.pipeline = pipeline
			if !yield(l) {
				return
			}
		}
	}
}

// pipelineBeside returns a pipeline name that hashes to other's partition (of four) if same is set, or else to a different one.
func pipelineBeside(other string, same bool) string {
	partition := func(name string) uint32 {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(name))
		return hash.Sum32() % 4
	}
	for n := 0; ; n++ {
		if name := fmt.Sprintf("beside-%d", n); (partition(name) == partition(other)) == same {
			return name
		}
	}
}
