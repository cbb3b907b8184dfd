package backend

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Amendments are the kinds of event that change a review after its decision.
var Amendments = []string{"override", "superseded", "dismissal", "erasure"}

// updateKinds maps each event type that client.Updates yields to its kind, as named in Watch.Kinds.
var updateKinds = map[string]string{
	events.TypeDecision: "decision", events.TypeOverridden: "override", events.TypeSuperseded: "superseded", events.TypeDismissed: "dismissal",
	events.TypeErased: "erasure",
}

// Watch chooses among the events that gavel writes. With neither All nor After, it starts with the next one.
type Watch struct {
	Pipeline string
	Kinds    []string
	All      bool
	// After is the cursor at which to resume the decisions and amendments.
	After string
}

// Visitor is called with each event and its data. The cursor is set only if the watch includes amendments or was resumed.
type Visitor func(event events.Event, data events.Data, cursor string) error

// Run visits one event at a time, until ctx ends or the visitor fails.
func (w Watch) Run(ctx context.Context, c *client.Client, visitor Visitor) error {
	var mu sync.Mutex
	var failed error
	visit := func(event events.Event, data events.Data, cursor string) error {
		mu.Lock()
		defer mu.Unlock()
		if failed == nil {
			failed = visitor(event, data, cursor)
		}
		return failed
	}
	from := client.FromNow
	if w.All {
		from = client.FromStart
	}
	group, ctx := errgroup.WithContext(ctx)
	merged := w.After != "" || slices.ContainsFunc(w.Kinds, func(kind string) bool { return slices.Contains(Amendments, kind) })
	if merged {
		group.Go(func() error { return w.visitUpdates(ctx, c, visit) })
	}
	for _, kind := range lists.AppendNew(nil, w.Kinds...) {
		if merged && (kind == "decision" || slices.Contains(Amendments, kind)) {
			continue
		}
		group.Go(func() error {
			switch kind {
			case "decision":
				return visitAll(c.Decisions(ctx, w.Pipeline, from), visit)
			case "request":
				return visitAll(c.Requests(ctx, w.Pipeline, from), visit)
			case "closed":
				return visitAll(c.Closings(ctx, w.Pipeline, from), visit)
			case "batch":
				return visitAll(c.Batches(ctx, w.Pipeline, from), visit)
			case "refused":
				return visitAll(c.Refusals(ctx, w.Pipeline, from), visit)
			}
			return fmt.Errorf("--events has %q; choose from decision, request, closed, override, superseded, dismissal, erasure, batch and refused", kind)
		})
	}
	return group.Wait()
}

// visitUpdates reads decisions and amendments together, so that no override comes before its decision.
func (w Watch) visitUpdates(ctx context.Context, c *client.Client, visit Visitor) (err error) {
	var after client.Cursor
	if w.After != "" {
		after, err = client.ParseCursor(w.After)
	} else if !w.All {
		after, err = c.Now(ctx, w.Pipeline)
	}
	if err != nil {
		return err
	}
	for update, err := range c.Updates(ctx, w.Pipeline, after) {
		if err == nil && slices.Contains(w.Kinds, updateKinds[update.Event.Type]) {
			err = visit(update.Event, update.Data, update.Cursor.String())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func visitAll[T any, P interface {
	*T
	events.Data
}](all iter.Seq2[client.Stored[T], error], visit Visitor) error {
	for stored, err := range all {
		if err == nil {
			err = visit(stored.Event, P(stored.Data), "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
