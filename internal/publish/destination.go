package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Destination is a place that events go to. The runner makes one call at a time.
type Destination interface {
	// Deliver makes one attempt to deliver the messages: one, or a group that
	// the destination planned. The same messages may come again. Any error is
	// retried, unless it is a permanent Failure, and must hold no secret.
	Deliver(ctx context.Context, group []Message) error
	// Test proves that a delivery would work. It leaves nothing behind that
	// could be taken for a decision.
	Test(ctx context.Context) error
	// Close releases connections.
	Close() error
}

// Planner is a Destination that can take several messages in one delivery.
type Planner interface {
	// Plan divides a backlog into deliveries, in the order in which to make
	// them. Every message must be in exactly one.
	Plan(backlog []Message) [][]Message
}

// Sharer is a Destination that may share a rate limit with others. Destinations
// with the same limit run in one process, where they can take turns.
type Sharer interface {
	// Limit names the rate limit. It may be a secret.
	Limit() string
}

// Groups divides messages, in order, into groups of at most size.
func Groups(messages []Message, size int) [][]Message {
	return slices.Collect(slices.Chunk(messages, size))
}

// Publisher is a named destination and the events that go to it.
type Publisher struct {
	// Name is letters, digits, - and _. The publisher's place in the streams is kept under it.
	Name string
	// Kind says what the destination is, such as "slack".
	Kind   string
	Filter Filter
	// Backfill starts a new publisher at the oldest retained event, not at the next one.
	Backfill    bool
	Destination Destination
}

// CheckName refuses a name that cannot be part of a consumer's name or of a key.
func CheckName(name string) error {
	if events.CheckPipeline(name) != nil {
		return fmt.Errorf("name is %.60q; give the publisher one of letters, digits, - and _, such as team-chat", name)
	}
	return nil
}

// CloseAll closes the publishers' destinations.
func CloseAll(publishers []Publisher) error {
	errs := lists.Map(publishers, func(p Publisher) error { return p.Destination.Close() })
	return errors.Join(errs...)
}

func (p Publisher) plan(backlog []Message) [][]Message {
	if planner, ok := p.Destination.(Planner); ok && len(backlog) > 1 {
		return planner.Plan(backlog)
	}
	return Groups(backlog, 1)
}
