package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/internal/broker/logreader"
)

const (
	// keepAlive is well below the minute of silence after which proxies commonly hang up.
	keepAlive = 15 * time.Second
	// pieceBytes is the most of an event that a stream holds while it waits for its client.
	pieceBytes = 64 << 10
	// prefetchEvents is how many events a stream asks for ahead of the one that it sends.
	prefetchEvents = 8
)

// eventStream is one client's stream. It follows only the events' headers, and takes their text from
// the frame cache as its client is ready for it. So a slow client costs little, however far behind it is.
type eventStream struct {
	*API
	call *call
	// amendments says whether the client has asked for them.
	amendments bool
	// cursor is the place of the last event that was sent.
	cursor client.Cursor
}

// streamDecisions sends the data of each decision, and on request of each amendment, as a server-sent event.
// The stream ends on any error. The client then connects again, and resumes.
func (a *API) streamDecisions(c *call) error {
	s := &eventStream{API: a, call: c, amendments: c.word("amendments", "true", "false") == "true"}
	if c.queryErr != nil {
		return c.queryErr
	}
	if err := s.findStart(); err != nil {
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
	if err := c.flush(fmt.Appendf(nil, "id: %s\n\n", s.id())); err != nil || c.r.Method == http.MethodHead {
		return err
	}
	batches := make(chan []logreader.Entry)
	go forward(ctx, s.headers(ctx), batches)
	for err == nil {
		select {
		case entries, open := <-batches:
			if !open {
				return nil
			}
			err = s.sendAll(ctx, entries)
		case <-time.After(keepAlive):
			err = c.flush([]byte(": keep-alive\n\n"))
		}
	}
	return err
}

// id is the cursor for a stream with amendments, and otherwise the decision's sequence.
func (s *eventStream) id() string {
	if s.amendments {
		return s.cursor.String()
	}
	return strconv.FormatUint(s.cursor.Decision, 10)
}

func (s *eventStream) findStart() (err error) {
	c := s.call
	switch name := c.resumeFrom(); {
	case s.amendments && name == "":
		s.cursor, err = s.client.Now(c.ctx, c.pipeline)
		return err
	case s.amendments:
		if s.cursor, err = client.ParseCursor(c.query.Get(name)); err != nil {
			return badRequest("%s: %v", name, err)
		}
		return nil
	case name == "":
		last, err := s.decisions.Last(c.ctx, s.ns.Filter("decision", c.pipeline))
		if err != nil && !errors.Is(err, logreader.ErrNotFound) {
			return err
		}
		s.cursor.Decision = last.Sequence
		return nil
	default:
		s.cursor.Decision = c.sequence(name)
		return c.queryErr
	}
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

func (s *eventStream) headers(ctx context.Context) iter.Seq2[[]logreader.Entry, error] {
	pipeline := s.call.pipeline
	decisions := logreader.Feed{Stream: s.decisions.HeadersOnly(), Filter: s.ns.Filter("decision", pipeline), From: s.cursor.Decision + 1}
	if !s.amendments {
		return decisions.Entries(ctx)
	}
	return logreader.Merge(ctx, decisions, logreader.Feed{Stream: s.notices.HeadersOnly(), Filter: s.ns.Filter("amended", pipeline), From: s.cursor.Amendment + 1})
}

func forward(ctx context.Context, all iter.Seq2[[]logreader.Entry, error], to chan<- []logreader.Entry) {
	defer close(to)
	for entries, err := range all {
		if err != nil {
			return
		}
		select {
		case to <- entries:
		case <-ctx.Done():
			return
		}
	}
}

func (s *eventStream) locate(entry logreader.Entry) storedEvent {
	e := storedEvent{stream: s.notices, sequence: entry.Sequence, at: entry.Time.UnixNano(), size: entry.Size()}
	if strings.HasPrefix(entry.Subject, s.ns.String()+".decision.") {
		e.stream = s.decisions
	}
	return e
}

func (s *eventStream) sendAll(ctx context.Context, entries []logreader.Entry) error {
	for i, entry := range entries {
		for _, ahead := range entries[i:min(i+prefetchEvents, len(entries))] {
			if ahead.Size() <= pieceBytes {
				s.frames.prefetch(s.locate(ahead))
			}
		}
		if err := s.send(ctx, s.locate(entry)); err != nil {
			return err
		}
	}
	return nil
}

func (s *eventStream) send(ctx context.Context, e storedEvent) error {
	f, err := s.frames.get(ctx, e)
	if errors.Is(err, logreader.ErrNotFound) {
		return nil // retention has just removed it
	}
	if err != nil || len(f.data) == 0 {
		return err
	}
	if e.stream == s.decisions {
		s.cursor.Decision = e.sequence
	} else {
		s.cursor.Amendment = e.sequence
	}
	var text bytes.Buffer
	if f.name != "" {
		fmt.Fprintf(&text, "event: %s\n", f.name)
	}
	fmt.Fprintf(&text, "id: %s\n", s.id())
	size := len(f.data)
	for sent := 0; ; {
		end := min(sent+pieceBytes, size)
		text.Write(f.data[sent:end])
		sent = end
		if err := s.call.flush(text.Bytes()); err != nil || sent == size {
			return err
		}
		text.Reset()
		// The frame is asked for again, so that the cache may drop it while the client is slow.
		if f, err = s.frames.get(ctx, e); err != nil {
			return err
		}
		if len(f.data) != size {
			return errors.New("the event has changed while it was sent")
		}
	}
}

func (c *call) flush(data []byte) error {
	if err := c.write(data); err != nil {
		return err
	}
	return http.NewResponseController(c.w).Flush()
}
