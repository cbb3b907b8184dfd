package client

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Cursor is a subscriber's place among the decisions and the amendments, which are in two streams.
// It holds the last sequence that was delivered from each. The zero value is before everything.
type Cursor struct {
	Decision, Amendment uint64
}

// String returns the cursor as ParseCursor reads it, such as "12-7".
func (c Cursor) String() string { return fmt.Sprintf("%d-%d", c.Decision, c.Amendment) }

// ParseCursor reads what Cursor.String wrote. It also accepts a decision's sequence alone, from a subscriber that
// followed only decisions until now. Such a cursor starts before every amendment.
func ParseCursor(text string) (Cursor, error) {
	first, second, both := strings.Cut(text, "-")
	if !both {
		second = "0"
	}
	decision, firstErr := strconv.ParseUint(first, 10, 63)
	amendment, secondErr := strconv.ParseUint(second, 10, 63)
	if firstErr != nil || secondErr != nil {
		return Cursor{}, fmt.Errorf("%.40q is not a cursor; give the last one that you saw, such as 12-7, or 0 for everything", text)
	}
	return Cursor{decision, amendment}, nil
}

// Update is a decision or an amendment. It may come more than once, always with the same Event.ID.
type Update struct {
	// Cursor is the place from which to resume after this update.
	Cursor Cursor
	// Event has the review's id as its Subject.
	Event events.Event
	// Data is a *events.Decision, *events.Overridden, *events.Superseded, *events.Dismissed or *events.Erased.
	Data events.Data
}

// Now returns the cursor after which Updates yields only what is stored from now on.
func (c *Client) Now(ctx context.Context, pipeline string) (Cursor, error) {
	amendment, err := c.end(ctx, c.notices, c.ns.Filter("amended", pipeline))
	if err != nil {
		return Cursor{}, err
	}
	decision, err := c.end(ctx, c.decisions, c.ns.Filter("decision", pipeline))
	return Cursor{decision, amendment}, err
}

func (c *Client) end(ctx context.Context, stream *logreader.Stream, filter string) (uint64, error) {
	sequence, err := stream.End(ctx, filter)
	if err != nil {
		return 0, c.explain("read "+stream.Name(), err)
	}
	return sequence, nil
}

// Updates is like Decisions, and also yields the amendments: overrides, dismissals, and the notices
// that an attempt is superseded or erased. An amendment follows every decision that was stored before it.
//
// An update says what happened, and a later one may already have overruled it. So a subscriber
// that acts on a gate should ask WaitStanding for it on each update.
func (c *Client) Updates(ctx context.Context, pipeline string, after Cursor) iter.Seq2[Update, error] {
	decisions := logreader.Feed{Stream: c.decisions, Filter: c.ns.Filter("decision", pipeline), From: after.Decision + 1}
	amendments := logreader.Feed{Stream: c.notices, Filter: c.ns.Filter("amended", pipeline), From: after.Amendment + 1}
	return func(yield func(Update, error) bool) {
		cursor := after
		// Decisions must be the first feed. Otherwise a decision that passes could be delivered after the override that failed it.
		for entries, err := range logreader.Merge(ctx, decisions, amendments) {
			if err != nil {
				yield(Update{}, cmp.Or(ctx.Err(), c.explain("follow the updates", err)))
				return
			}
			for _, entry := range entries {
				update, err := readUpdate(entry.Body)
				if err != nil {
					yield(Update{}, err)
					return
				}
				switch update.Data.(type) {
				case nil:
					continue // A newer gavel may have more kinds of amendment.
				case *events.Decision:
					cursor.Decision = entry.Sequence
				default:
					cursor.Amendment = entry.Sequence
				}
				update.Cursor = cursor
				if !yield(update, nil) {
					return
				}
			}
		}
	}
}

func readUpdate(body []byte) (update Update, err error) {
	if err := update.Event.UnmarshalJSON(body); err != nil {
		return update, err
	}
	update.Data, err = update.Event.Update()
	return update, err
}
