package client

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// The places from which to follow. To resume, give one more than the last Sequence.
const (
	FromStart uint64 = 1
	FromNow   uint64 = logreader.Next
)

// Stored is an event that gavel wrote. It may come more than once, always with the same Event.ID.
type Stored[T any] struct {
	// Sequence is its place in its stream.
	Sequence uint64
	Event    events.Event
	Data     *T
}

// Decisions yields a pipeline's decisions in order, or every pipeline's if it is
// empty, until ctx ends. It goes on after a reconnection. An error ends it.
//
// A decision never changes, so this never tells of an override. To act on gates, use Updates.
func (c *Client) Decisions(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Decision], error] {
	return follow[events.Decision](ctx, c, c.decisions, c.ns.Filter("decision", pipeline), from)
}

// Requests is like Decisions for requests. One that it yields may since have been answered.
func (c *Client) Requests(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Request], error] {
	return follow[events.Request](ctx, c, c.notices, c.ns.Filter("request", pipeline), from)
}

// Closings is like Decisions, for the events that end a review's follow-ups.
func (c *Client) Closings(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Closed], error] {
	return follow[events.Closed](ctx, c, c.notices, c.ns.Filter("closed", pipeline), from)
}

// Refusals is like Decisions for refusals.
func (c *Client) Refusals(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Refusal], error] {
	return follow[events.Refusal](ctx, c, c.notices, c.ns.Filter("refused", pipeline), from)
}

// Overrides is like Decisions for overrides.
func (c *Client) Overrides(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Overridden], error] {
	return follow[events.Overridden](ctx, c, c.notices, c.ns.Filter("amended", pipeline), from)
}

// Dismissals is like Decisions for dismissals, and those that are taken back.
func (c *Client) Dismissals(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Dismissed], error] {
	return follow[events.Dismissed](ctx, c, c.notices, c.ns.Filter("amended", pipeline), from)
}

// Batches is like Decisions for the summaries of batches.
func (c *Client) Batches(ctx context.Context, pipeline string, from uint64) iter.Seq2[Stored[events.Batch], error] {
	return follow[events.Batch](ctx, c, c.notices, c.ns.Filter("batch", pipeline), from)
}

// WaitClosed is like Wait, for the event that ends a review's follow-ups. A review without follow-ups never has that event.
func (c *Client) WaitClosed(ctx context.Context, pipeline, review string) (*events.Closed, error) {
	if err := checkReview(pipeline, review); err != nil {
		return nil, err
	}
	return firstUnlessErased[events.Closed](ctx, c, c.notices, c.ns.Closed(pipeline, review), pipeline, review)
}

func checkReview(pipeline, review string) error {
	return errors.Join(events.CheckPipeline(pipeline), events.CheckName("the review id", review))
}

func first[T any](all iter.Seq2[Stored[T], error]) (*T, error) {
	for stored, err := range all {
		return stored.Data, err
	}
	return nil, errors.New("the stream ended with no event")
}

// pointer is satisfied by *T when that is an event's data.
type pointer[T any] interface {
	*T
	events.Data
}

func follow[T any, P pointer[T]](ctx context.Context, c *Client, stream *logreader.Stream, filter string, from uint64) iter.Seq2[Stored[T], error] {
	return func(yield func(Stored[T], error) bool) {
		for entries, err := range (logreader.Feed{Stream: stream, Filter: filter, From: from}).Entries(ctx) {
			if err != nil {
				yield(Stored[T]{}, cmp.Or(ctx.Err(), c.explain("read "+stream.Name(), err)))
				return
			}
			for _, entry := range entries {
				stored, err := readStored[T, P](entry)
				if err == nil && stored.Data == nil {
					continue
				}
				if !yield(stored, err) || err != nil {
					return
				}
			}
		}
	}
}

// readStored leaves Data nil for an event of another type, since one subject may carry several.
func readStored[T any, P pointer[T]](entry logreader.Entry) (Stored[T], error) {
	stored := Stored[T]{Sequence: entry.Sequence}
	data := P(new(T))
	if err := stored.Event.UnmarshalJSON(entry.Body); err != nil || stored.Event.Type != data.EventType() {
		return stored, err
	}
	if err := stored.Event.DataAs(data); err != nil {
		return stored, err
	}
	stored.Data = data
	return stored, nil
}
