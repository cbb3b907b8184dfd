package publish

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	// AttemptTimeout is how long a destination has for one attempt.
	AttemptTimeout = 30 * time.Second
	// stopGrace is how long an attempt may go on after a shutdown. It is less than ackWait, after which the next owner gets the messages.
	stopGrace = ackWait * 3 / 4
	// A longer Retry-After is probably a mistake.
	longestRetryAfter = time.Hour
)

// settle is called with each group of messages once it has been delivered or parked.
type settle func(group []Message, delivered bool) error

// read decodes a stored event, and parks one that is unreadable.
func (run *runner) read(ctx context.Context, at place, subject string, body []byte, retried bool) (message Message, readable bool, err error) {
	message, err = Read(subject, body)
	message.place = at
	message.retried = retried
	if err == nil {
		return message, true, nil
	}
	return message, false, run.park(ctx, []Message{message}, Secrets{}.Hide(err).Error())
}

// send delivers or parks every message. It fails only when ctx ends or NATS fails.
func (run *runner) send(ctx context.Context, backlog []Message, done settle) error {
	for _, group := range run.plan(backlog) {
		if err := run.sendGroup(ctx, group, done); err != nil {
			return err
		}
	}
	return nil
}

func (run *runner) sendGroup(ctx context.Context, group []Message, done settle) error {
	group, failure, err := run.deliver(ctx, group)
	switch {
	case err != nil || len(group) == 0:
		return err
	case failure == nil:
		return done(group, true)
	case failure.Permanent && len(group) > 1:
		// Retry each half. This isolates the event that is refused, and the others get through.
		half := len(group) / 2
		if err := run.sendGroup(ctx, group[:half], done); err != nil {
			return err
		}
		return run.sendGroup(ctx, group[half:], done)
	}
	if err := run.park(ctx, group, failure.Reason); err != nil {
		return err
	}
	return done(group, false)
}

// deliver retries until the delivery succeeds, and returns the messages that were still wanted. It returns a failure if
// one is permanent, or if an operator has skipped the delivery. It returns an error only when ctx ends or NATS fails.
func (run *runner) deliver(ctx context.Context, group []Message) (wanted []Message, failure *Failure, err error) {
	run.turn.Lock()
	defer run.turn.Unlock()
	ctx, spans := run.telemetry.start(ctx, group)
	defer func() { spans.end(failure, err) }()
	pauses := retry.Doubling(run.options.FirstRetry, run.options.LongestRetry)
	lastReason := ""
	for ctx.Err() == nil {
		group, err = run.stillWanted(ctx, group)
		if err != nil || len(group) == 0 {
			run.health.unstuck()
			return nil, nil, err
		}
		wait := pauses.NextBackOff()
		failure = run.attempt(ctx, group)
		if failure == nil {
			if lastReason != "" {
				run.log.Info("publisher has recovered")
			}
			run.health.delivered()
			run.telemetry.settled(ctx, group, "delivered")
			return group, nil, nil
		}
		if ctx.Err() != nil {
			break
		}
		spans.failed(failure)
		pause := max(jitter(wait), min(failure.RetryAfter, longestRetryAfter))
		since := run.health.failed(failure.Reason, group, pause)
		// Each new reason is logged. The same reason is logged again only once the pauses are at their longest.
		if !failure.Permanent && (failure.Reason != lastReason || wait == run.options.LongestRetry) {
			run.log.Warn("delivery failed and will be retried", "events", len(group), "reason", failure.Reason)
		}
		lastReason = failure.Reason
		giveUp := failure.Permanent
		if !giveUp {
			giveUp = run.pause(ctx, pause, since)
		}
		if giveUp {
			run.health.unstuck()
			return group, failure, nil
		}
	}
	return nil, nil, ctx.Err()
}

func (run *runner) attempt(ctx context.Context, group []Message) *Failure {
	// A shutdown does not cancel the attempt at once, since a post that was about to succeed would be repeated.
	stopping := ctx
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), AttemptTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(stopping, func() { time.AfterFunc(stopGrace, cancel) })
	defer stopWatching()
	start := time.Now()
	var failure *Failure
	if err := run.Destination.Deliver(ctx, group); err != nil {
		failure = new(Classify(err))
	}
	run.telemetry.attempted(ctx, time.Since(start), failure)
	return failure
}

// jitter keeps publishers that failed together from retrying together.
func jitter(wait time.Duration) time.Duration {
	return wait - rand.N(wait/2+1)
}

func (run *runner) park(ctx context.Context, group []Message, reason string) error {
	for _, message := range group {
		if err := run.registry.park(ctx, run.Name, message, reason); err != nil {
			return err
		}
		run.log.Error("event parked; see gavel publishers parked", "pipeline", message.Pipeline, "review", message.Event.Subject, "reason", reason)
	}
	run.telemetry.settled(ctx, group, "parked")
	return nil
}
