package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"time"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/report"
)

// keepAlive is well below the minute of silence after which proxies commonly hang up.
const keepAlive = 15 * time.Second

// frame is one server-sent event. A decision has no name, so that it is an EventSource's plain message.
type frame struct {
	id, name string
	data     events.Data
}

// subscription is what a stream sends: the frames that come after the id start.
type subscription struct {
	start  string
	frames func(context.Context) iter.Seq[frame]
}

// streamDecisions sends the data of each decision, and on request of each amendment, as a server-sent event.
// The stream ends on any error. The client then connects again, and resumes.
func (a *API) streamDecisions(c *call) error {
	subscribe := a.subscribeToDecisions
	if c.word("amendments", "true", "false") == "true" {
		subscribe = a.subscribeToUpdates
	}
	if c.queryErr != nil {
		return c.queryErr
	}
	s, err := subscribe(c)
	if err != nil {
		return err
	}
	ctx, release, err := a.startWait(c)
	if err != nil {
		return err
	}
	defer release()
	c.w.Header().Set("Content-Type", "text/event-stream")
	c.w.Header().Set("X-Accel-Buffering", "no")
	c.begin(http.StatusOK)
	// An id without data is no event. It gives a client that is cut off before the first decision its place.
	if err := c.flush(fmt.Appendf(nil, "id: %s\n\n", s.start)); err != nil || c.r.Method == http.MethodHead {
		return err
	}
	frames := make(chan []byte)
	go encodeFrames(ctx, s.frames(ctx), frames)
	for open := true; open && err == nil; {
		text := []byte(": keep-alive\n\n")
		select {
		case text, open = <-frames:
		case <-time.After(keepAlive):
		}
		err = c.flush(text)
	}
	return err
}

// resumeFrom names the parameter that has the id to resume after, or returns "".
// A browser that reconnects repeats its URL, so the header comes first.
func (c *call) resumeFrom() string {
	if last := c.r.Header.Get("Last-Event-ID"); last != "" {
		c.query.Set("Last-Event-ID", last)
		return "Last-Event-ID"
	}
	if c.query.Get("after") != "" {
		return "after"
	}
	return ""
}

// subscribeToDecisions gives each decision its stream sequence as its id.
func (a *API) subscribeToDecisions(c *call) (subscription, error) {
	var after uint64
	if name := c.resumeFrom(); name != "" {
		after = c.sequence(name)
	} else {
		last, err := logreader.Open(a.js, a.ns.DecisionStream()).Last(c.ctx, a.ns.Filter("decision", c.pipeline))
		if err != nil && !errors.Is(err, logreader.ErrNotFound) {
			return subscription{}, err
		}
		after = last.Sequence
	}
	return subscription{strconv.FormatUint(after, 10), func(ctx context.Context) iter.Seq[frame] {
		return func(yield func(frame) bool) {
			for decision, err := range a.client.Decisions(ctx, c.pipeline, after+1) {
				if err != nil || !yield(frame{id: strconv.FormatUint(decision.Sequence, 10), data: decision.Data}) {
					return
				}
			}
		}
	}}, c.queryErr
}

// subscribeToUpdates gives each event a client.Cursor as its id, and each amendment its type as its name.
func (a *API) subscribeToUpdates(c *call) (subscription, error) {
	after, err := a.cursor(c)
	return subscription{after.String(), func(ctx context.Context) iter.Seq[frame] {
		return func(yield func(frame) bool) {
			for update, err := range a.client.Updates(ctx, c.pipeline, after) {
				next := frame{id: update.Cursor.String(), data: update.Data}
				if update.Event.Type != events.TypeDecision {
					next.name = update.Event.Type
				}
				if err != nil || !yield(next) {
					return
				}
			}
		}
	}}, err
}

func (a *API) cursor(c *call) (client.Cursor, error) {
	name := c.resumeFrom()
	if name == "" {
		return a.client.Now(c.ctx, c.pipeline)
	}
	after, err := client.ParseCursor(c.query.Get(name))
	if err != nil {
		return after, badRequest("%s: %v", name, err)
	}
	return after, nil
}

func encodeFrames(ctx context.Context, frames iter.Seq[frame], encoded chan<- []byte) {
	defer close(encoded)
	for f := range frames {
		var text bytes.Buffer
		if f.name != "" {
			fmt.Fprintf(&text, "event: %s\n", f.name)
		}
		fmt.Fprintf(&text, "id: %s\ndata: ", f.id)
		if report.WriteJSON(&text, f.data) != nil {
			return
		}
		select {
		case encoded <- append(text.Bytes(), '\n'):
		case <-ctx.Done():
			return
		}
	}
}

func (c *call) flush(data []byte) error {
	if err := c.write(data); err != nil {
		return err
	}
	return http.NewResponseController(c.w).Flush()
}
