package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/report"
)

// keepAlive is well below the minute of silence after which proxies commonly hang up.
const keepAlive = 15 * time.Second

// streamDecisions sends each decision's data as a server-sent event, whose id is its stream sequence.
func (a *API) streamDecisions(c *call) error {
	after, err := a.resumePoint(c)
	if err != nil {
		return err
	}
	ctx, release, err := a.hold(c)
	if err != nil {
		return err
	}
	defer release()
	c.w.Header().Set("Content-Type", "text/event-stream")
	c.w.Header().Set("X-Accel-Buffering", "no")
	c.begin(http.StatusOK)
	// An id without data is no event. It gives a client that is cut off before the first decision its place.
	if err := c.flush(fmt.Appendf(nil, "id: %d\n\n", after)); err != nil || c.r.Method == http.MethodHead {
		return err
	}
	frames := make(chan []byte)
	go a.frames(ctx, c.pipeline, after+1, frames)
	for open := true; open && err == nil; {
		frame := []byte(": keep-alive\n\n")
		select {
		case frame, open = <-frames:
		case <-time.After(keepAlive):
		}
		err = c.flush(frame)
	}
	return err
}

// resumePoint is the sequence after which to send. A browser that reconnects repeats its URL, so the header comes first.
func (a *API) resumePoint(c *call) (uint64, error) {
	if last := c.r.Header.Get("Last-Event-ID"); last != "" {
		c.query.Set("Last-Event-ID", last)
		after := c.sequence("Last-Event-ID")
		return after, c.bad
	}
	if c.query.Get("after") != "" {
		after := c.sequence("after")
		return after, c.bad
	}
	last, err := logreader.Open(a.js, a.ns.DecisionStream()).Last(c.ctx, a.ns.Filter("decision", c.pipeline))
	if errors.Is(err, logreader.ErrNotFound) {
		return 0, nil
	}
	return last.Sequence, err
}

// frames ends on any error: the client then connects again, and resumes.
func (a *API) frames(ctx context.Context, pipeline string, from uint64, frames chan<- []byte) {
	defer close(frames)
	for decision, err := range a.client.Decisions(ctx, pipeline, from) {
		frame := bytes.NewBuffer(fmt.Appendf(nil, "id: %d\ndata: ", decision.Sequence))
		if err != nil || report.WriteJSON(frame, decision.Data) != nil {
			return
		}
		select {
		case frames <- append(frame.Bytes(), '\n'):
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
