package httpapi

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/internal/broker/logreader"
)

const (
	// keepAlive is well below the minute of silence after which proxies commonly hang up.
	keepAlive = 15 * time.Second
	// pieceBytes is how much of an event a stream keeps in memory while it waits for its client. A larger event is sent in pieces.
	pieceBytes = 64 << 10
	// prefetchEvents is how many small events a stream loads ahead of the one that it is sending.
	prefetchEvents = 4
)

// eventStream is one client's stream. It takes each event from the frame cache when its client
// is ready for it. So a slow client costs little, however far behind it is.
type eventStream struct {
	*API
	call           *call
	withAmendments bool
	// amendmentsAt has a tail only if the client has asked for amendments.
	decisionsAt, amendmentsAt position
}

// position is how far one client has got through the events that a tail watches.
type position struct {
	*tail
	// sent is the sequence of the last event that was sent.
	sent uint64
	// checked is a sequence up to which a lookup found no further event to send.
	checked uint64
	// joined is the stream's last sequence when the client connected. amended is the sequence of the pipeline's last amendment at that time.
	joined, amended uint64
}

// key returns the cache key of the first event at or after from. For a past event, the key includes the last amendment's
// sequence. Every erasure ends with an amendment, so a client that connects after an erasure never gets a frame cached before it.
func (p *position) key(from uint64) frameKey {
	if from > p.joined {
		return frameKey{tail: p.tail, from: from}
	}
	return frameKey{tail: p.tail, from: from, amended: p.amended}
}

func (p *position) behind(end uint64) bool { return max(p.sent, p.checked) < end }

// streamDecisions sends the data of each decision, and on request of each amendment, as a server-sent event.
// The stream ends on any error. The client then connects again, and resumes.
func (a *API) streamDecisions(c *call) error {
	s := &eventStream{API: a, call: c, withAmendments: c.word("amendments", "true", "false") == "true"}
	after, resumes, err := c.resumeAfter(s.withAmendments)
	if err != nil {
		return err
	}
	ctx, release, err := a.startWait(c)
	if err != nil {
		return err
	}
	defer release()
	if s.withAmendments {
		if s.amendmentsAt, err = s.join(ctx, a.notices, "amended"); err != nil {
			return err
		}
		defer a.tails.leave(s.amendmentsAt.tail)
	}
	if s.decisionsAt, err = s.join(ctx, a.decisions, "decision"); err != nil {
		return err
	}
	defer a.tails.leave(s.decisionsAt.tail)
	if resumes {
		s.decisionsAt.sent = after.Decision
		s.amendmentsAt.sent = after.Amendment
	}
	c.w.Header().Set("Content-Type", "text/event-stream")
	c.w.Header().Set("X-Accel-Buffering", "no")
	c.begin(http.StatusOK)
	// Send an id with no data. It is not an event, but it tells a client where to resume if it is cut off before the first decision.
	err = c.flush(fmt.Appendf(nil, "id: %s\n\n", s.id()))
	for err == nil && c.r.Method != http.MethodHead {
		err = s.catchUpAndWait(ctx)
	}
	return err
}

// resumeAfter reads the id to resume after. A browser that reconnects repeats its URL, so the header comes first.
func (c *call) resumeAfter(withAmendments bool) (after client.Cursor, given bool, err error) {
	name := "after"
	if last := c.r.Header.Get("Last-Event-ID"); last != "" {
		name = "Last-Event-ID"
		c.query.Set(name, last)
	}
	if c.queryErr != nil || c.query.Get(name) == "" {
		return after, false, c.queryErr
	}
	if !withAmendments {
		after.Decision = c.sequence(name)
		return after, true, c.queryErr
	}
	if after, err = client.ParseCursor(c.query.Get(name)); err != nil {
		return after, true, badRequest("%s: %v", name, err)
	}
	return after, true, nil
}

// join subscribes to the tail for one kind of event, and returns a position after everything that is stored now.
func (s *eventStream) join(ctx context.Context, stream *logreader.Stream, kind string) (position, error) {
	end, err := stream.LastSequence(ctx)
	if err != nil {
		return position{}, err
	}
	amended, err := s.notices.SequenceOfLast(ctx, s.ns.Filter("amended", s.call.pipeline))
	if err != nil {
		return position{}, err
	}
	tail := s.tails.join(s.stopping, stream, s.ns.Filter(kind, s.call.pipeline), end)
	return position{tail: tail, sent: end, joined: end, amended: amended}, nil
}

// id is a cursor for a stream with amendments, and otherwise the decision's sequence.
func (s *eventStream) id() string {
	if s.withAmendments {
		return client.Cursor{Decision: s.decisionsAt.sent, Amendment: s.amendmentsAt.sent}.String()
	}
	return strconv.FormatUint(s.decisionsAt.sent, 10)
}

var errTailEnded = errors.New("new events cannot be followed")

func (s *eventStream) catchUpAndWait(ctx context.Context) (err error) {
	var lastAmendment uint64
	var amended, amendmentsEnded <-chan struct{}
	if s.withAmendments {
		lastAmendment, amended = s.amendmentsAt.end()
		amendmentsEnded = s.amendmentsAt.ended
	}
	lastDecision, decided := s.decisionsAt.end()
	if s.amendmentsAt.behind(lastAmendment) {
		// The decisions' tail may lag, so ask the server. A decision that passes must not be sent after the override that fails it.
		if lastDecision, err = s.decisions.LastSequence(ctx); err != nil {
			return err
		}
	}
	if err := s.sendThrough(ctx, &s.decisionsAt, lastDecision); err != nil {
		return err
	}
	if err := s.sendThrough(ctx, &s.amendmentsAt, lastAmendment); err != nil {
		return err
	}
	select {
	case <-decided:
		return nil
	case <-amended:
		return nil
	case <-s.decisionsAt.ended:
		return errTailEnded
	case <-amendmentsEnded:
		return errTailEnded
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(keepAlive):
		// Look again, because a tail may have seen an event on a replica before the leader could return it.
		s.decisionsAt.checked = 0
		s.amendmentsAt.checked = 0
		return s.call.flush([]byte(": keep-alive\n\n"))
	}
}

func (s *eventStream) sendThrough(ctx context.Context, p *position, end uint64) error {
	for p.behind(end) {
		key := p.key(p.sent + 1)
		f, err := s.frames.get(ctx, key)
		if errors.Is(err, logreader.ErrNotFound) || f.sequence > end {
			p.checked = end
			return nil
		}
		if err != nil {
			return err
		}
		p.sent = f.sequence
		// If this event directly followed the last one in the stream, the next ones probably do too, so load them early.
		if f.sequence == key.from && len(f.data) <= pieceBytes {
			for from := p.sent + 1; from <= min(p.sent+prefetchEvents, end); from++ {
				s.frames.prefetch(p.key(from))
			}
		}
		if err := s.send(ctx, key, f); err != nil {
			return err
		}
	}
	return nil
}

func (s *eventStream) send(ctx context.Context, key frameKey, f frame) error {
	sequence := f.sequence
	size := len(f.data)
	if size == 0 {
		return nil
	}
	var text bytes.Buffer
	if f.name != "" {
		fmt.Fprintf(&text, "event: %s\n", f.name)
	}
	fmt.Fprintf(&text, "id: %s\n", s.id())
	for sent := 0; ; {
		end := min(sent+pieceBytes, size)
		text.Write(f.data[sent:end])
		sent = end
		err := s.call.flush(text.Bytes())
		if err != nil || sent == size {
			return err
		}
		text.Reset()
		// Fetch the frame again for each piece instead of keeping it, so that the cache may drop it while the client is slow.
		if f, err = s.frames.get(ctx, key); err != nil {
			return err
		}
		if f.sequence != sequence || len(f.data) != size {
			return errors.New("the event was removed while it was sent")
		}
	}
}

func (c *call) flush(data []byte) error {
	if err := c.write(data); err != nil {
		return err
	}
	return http.NewResponseController(c.w).Flush()
}
