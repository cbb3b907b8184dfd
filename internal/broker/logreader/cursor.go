package logreader

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
)

const (
	pullMessages = 2048
	pullBytes    = 16 << 20 // above the largest max_payload that NATS advises
	pullExpiry   = time.Second
	pullTimeout  = 3 * time.Second
	maxBatch     = 512
	pullHeaders  = 32
)

// errLost means that the consumer is gone or skipped a message, and another must take its place.
var errLost = errors.New("the consumer was lost")

// cursor is one throw-away consumer, with no acknowledgements, and the place that it has reached.
type cursor struct {
	stream    *Stream
	name      string
	inbox     *nats.Subscription
	messages  chan *nats.Msg
	next, end uint64
	delivered uint64
	pending   uint64
	// most is how many messages one pull may ask for.
	most     uint64
	maxBytes int
	owed     int  // messages still to come from the current pull
	served   bool // the current pull has brought a message
	// wanted, if set, returns how many more messages the caller needs. No pull asks for more.
	wanted func() uint64
}

func (s *Stream) pullSize() uint64 {
	if s.headersOnly {
		return pullHeaders
	}
	return pullMessages
}

func (s *Stream) newCursor(ctx context.Context, filter string, start, end uint64) (*cursor, error) {
	config := jetstream.ConsumerConfig{
		FilterSubject: filter, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: start,
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: 30 * time.Second,
		HeadersOnly: s.headersOnly,
	}
	if start == Next {
		config.DeliverPolicy = jetstream.DeliverNewPolicy
		config.OptStartSeq = 0
	}
	consumer, err := s.createConsumer(ctx, config)
	if err != nil {
		return nil, err
	}
	info := consumer.CachedInfo()
	if start == Next {
		start = info.Delivered.Stream + 1
	}
	c := &cursor{stream: s, name: info.Name, messages: make(chan *nats.Msg, s.pullSize()+8), next: start, end: end, pending: info.NumPending, maxBytes: pullBytes}
	c.most = uint64(jsapi.PullSize(info, int(s.pullSize())))
	conn := s.js.Conn()
	c.inbox, err = conn.ChanSubscribe(conn.NewInbox(), c.messages)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.name, err)
	}
	return c, nil
}

// close does not wait: if the server misses it, the consumer expires.
func (c *cursor) close() {
	_ = c.stream.js.Conn().PublishRequest(c.stream.api+"CONSUMER.DELETE."+c.stream.name+"."+c.name, c.inbox.Subject, nil)
	_ = c.inbox.Unsubscribe()
}

// pump pulls messages and yields them in batches. It returns nil only when yield returns false.
func (c *cursor) pump(ctx context.Context, yield func(Batch, error) bool) error {
	if c.pending == 0 && !yield(Batch{Resume: c.next}, nil) {
		return nil
	}
	silence := time.NewTimer(pullTimeout)
	defer silence.Stop()
	for {
		if err := c.pull(); err != nil {
			return err
		}
		silence.Reset(pullTimeout)
		var batch Batch
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-silence.C:
			return errLost
		case msg := <-c.messages:
			batch, err = c.gather(msg)
		}
		if err == nil && c.wanted == nil {
			err = c.pull() // The server sends the next batch while the caller handles this one.
		}
		if (len(batch.Entries) > 0 || batch.Idle) && !yield(batch, nil) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (c *cursor) pull() error {
	if c.owed > 0 {
		return nil
	}
	c.owed = int(min(c.end-min(c.next, c.end), c.most-1)) + 1
	if c.wanted != nil {
		c.owed = int(min(uint64(c.owed), c.wanted()))
	}
	c.served = false
	request := fmt.Appendf(nil, `{"batch":%d,"max_bytes":%d,"expires":%d}`, c.owed, c.maxBytes, pullExpiry)
	return c.stream.js.Conn().PublishRequest(c.stream.api+"CONSUMER.MSG.NEXT."+c.stream.name+"."+c.name, c.inbox.Subject, request)
}

// expired is the status of a pull whose time has run out.
const expired = "408"

// readStatus handles the message with which the server ends a pull.
func (c *cursor) readStatus(header nats.Header) error {
	description := strings.ToLower(header.Get("Description"))
	if strings.Contains(description, "batch completed") {
		return nil // This ends the previous pull. The next has already begun, so starting another would overflow the channel.
	}
	c.owed = 0
	timedOut := header.Get("Status") == expired
	switch {
	case timedOut && !c.served && c.pending > 0:
		return errLost // The pending messages have been removed. A new consumer gets the right count.
	case strings.HasPrefix(description, "exceeded maxrequest"):
		// A new consumer would be refused in the same way, again and again.
		return fmt.Errorf("read %s: the server refuses the pull (%s); raise that limit", c.stream.name, header.Get("Description"))
	case c.wanted != nil && !c.served:
		return errLost // The next message may be larger than maxBytes.
	case !timedOut && !strings.Contains(description, "maxbytes"):
		return errLost
	}
	return nil
}

// gather takes msg and whatever else has already arrived.
func (c *cursor) gather(msg *nats.Msg) (batch Batch, err error) {
	for {
		// A stored message always has a reply subject, and a status from the server never does. So a sender cannot fake a status.
		if msg.Reply == "" {
			batch.Idle = msg.Header.Get("Status") == expired && len(batch.Entries) == 0
			err = c.readStatus(msg.Header)
			break
		}
		meta, bad := msg.Metadata()
		if bad != nil || meta.Sequence.Consumer != c.delivered+1 || meta.Sequence.Stream < c.next {
			err = errLost
			break
		}
		c.delivered = meta.Sequence.Consumer
		c.next = meta.Sequence.Stream + 1
		c.pending = meta.NumPending
		c.owed--
		c.served = true
		batch.Entries = append(batch.Entries, Entry{
			Sequence: meta.Sequence.Stream, Time: meta.Timestamp.UTC(), Subject: msg.Subject, Header: msg.Header, Body: msg.Data,
		})
		if len(batch.Entries) == maxBatch || len(c.messages) == 0 {
			break
		}
		msg = <-c.messages
	}
	batch.Pending = c.pending
	batch.Resume = c.next
	return batch, err
}
