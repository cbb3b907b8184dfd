package submit

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// inFlight is how many reviews are sent at once, so that a large file is not held up by round trips. With this
// many concurrent callers, the client also batches its writes.
const inFlight = 256

// Each sends reviews concurrently, and yields the reports in the reviews' order. An
// input's error becomes a report with only Err. It ends after a report that is Halted.
func Each(ctx context.Context, reviews iter.Seq2[*importer.Review, error], send func(context.Context, *importer.Review) *Report) iter.Seq[*Report] {
	type job struct {
		review string
		done   chan *Report
	}
	return func(yield func(*Report) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var queue []job
		drainTo := func(left int) bool {
			for len(queue) > left {
				report := <-queue[0].done
				queue = queue[1:]
				if !yield(report) || report.Halted {
					return false
				}
			}
			return true
		}
		for review, err := range reviews {
			room := inFlight - 1
			// If the same review is already being sent, wait for that to finish, so that its events stay in order.
			if err == nil && slices.ContainsFunc(queue, func(j job) bool { return j.review == review.ID }) {
				room = 0
			}
			going := drainTo(room)
			if !going {
				return
			}
			next := job{done: make(chan *Report, 1)}
			if err != nil {
				next.done <- &Report{Err: err}
			} else {
				next.review = review.ID
				go func() { next.done <- send(ctx, review) }()
			}
			queue = append(queue, next)
		}
		drainTo(0)
	}
}

// Summary says in a line what was taken, such as "opened; accepted from Ann, Bo". It is empty if nothing was.
func (r *Report) Summary() string {
	var parts []string
	senders := map[events.Effect][]string{}
	for _, sent := range r.Sent {
		switch {
		case sent.Type != events.TypeOpened:
			senders[sent.Effect] = append(senders[sent.Effect], sent.Sender)
		case sent.Effect == events.Accepted:
			parts = append(parts, "opened")
		case sent.Effect == events.Duplicate:
			parts = append(parts, "open already")
		}
	}
	if accepted := slices.Concat(senders[events.Accepted], senders[events.Replaced]); len(accepted) > 0 {
		parts = append(parts, "accepted from "+strings.Join(accepted, ", "))
	}
	if repeated := senders[events.Duplicate]; len(repeated) > 0 {
		parts = append(parts, "sent before by "+strings.Join(repeated, ", "))
	}
	if unneeded := senders[events.Unneeded]; len(unneeded) > 0 {
		parts = append(parts, "not needed from "+strings.Join(unneeded, ", "))
	}
	return strings.Join(parts, "; ")
}
