// Package bulk stores many messages for the price of a few fsyncs, with JetStream's atomic batch publish.
//
// A server that syncs every write spends one fsync on each single message, and about six on a batch of any size. A
// batch costs those six on other servers too, so batches go only to a stream that has allow_atomic set. They are only
// an optimisation: the caller publishes singly whatever a batch has not stored.
package bulk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Least is the smallest number of messages for which a batch is quicker than single writes.
const Least = 32

// MaxBytes bounds a batch, because the stream takes no other message while it stores one.
const MaxBytes = 4 << 20

const (
	// maxMessages is the server's default limit.
	maxMessages = 1000
	timeout     = 3 * time.Second
	// pause is how long to stop trying batches after a stream has declined one.
	pause = time.Minute
)

// Publisher sends batches to one stream. It is safe for concurrent use.
type Publisher struct {
	conn *nats.Conn
	// pausedUntil is in Unix nanoseconds.
	pausedUntil atomic.Int64
}

// New returns a publisher.
func New(conn *nats.Conn) *Publisher { return &Publisher{conn: conn} }

// Paused reports whether the stream has lately declined a batch, so that there is no point in gathering one.
func (p *Publisher) Paused() bool { return time.Now().UnixNano() < p.pausedUntil.Load() }

// Publish stores as many of the first messages as it can in batches, in order, and returns their sequences.
//
// The caller must publish the rest singly, which also tells it of any error. If an answer was lost,
// some of the rest may be stored already, as after any publish that times out.
func (p *Publisher) Publish(ctx context.Context, msgs []*nats.Msg) (sequences []uint64) {
	for !p.Paused() {
		batch := nextBatch(msgs[len(sequences):])
		if len(batch) < Least {
			break
		}
		last, stored := p.publish(ctx, batch)
		for i := range stored {
			sequences = append(sequences, last+1-stored+i)
		}
		if stored == 0 {
			break
		}
	}
	return sequences
}

func nextBatch(msgs []*nats.Msg) []*nats.Msg {
	bytes := 0
	for i, msg := range msgs {
		bytes += len(msg.Data)
		if i == maxMessages || bytes > MaxBytes {
			return msgs[:i]
		}
	}
	return msgs
}

// publish returns how many of the messages are known to be stored, and the sequence of the last of them.
func (p *Publisher) publish(ctx context.Context, batch []*nats.Msg) (last, stored uint64) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	id := rand.Text()
	// A server that starts the batch gives an empty answer. A server before 2.12 has no batches, and stores the message.
	reply, err := p.conn.RequestMsgWithContext(ctx, member(batch, 0, id))
	if err != nil || len(reply.Data) > 0 {
		if !errors.Is(err, context.Canceled) {
			p.pausedUntil.Store(time.Now().Add(pause).UnixNano())
		}
		return acknowledged(reply, 1)
	}
	for i := 1; i < len(batch)-1; i++ {
		if p.conn.PublishMsg(member(batch, i, id)) != nil {
			return 0, 0
		}
	}
	reply, _ = p.conn.RequestMsgWithContext(ctx, member(batch, len(batch)-1, id))
	return acknowledged(reply, uint64(len(batch)))
}

// member returns a copy of one message with the headers that put it in the batch.
func member(batch []*nats.Msg, i int, id string) *nats.Msg {
	header := nats.Header{"Nats-Batch-Id": {id}, "Nats-Batch-Sequence": {strconv.Itoa(i + 1)}}
	if i == len(batch)-1 {
		header.Set("Nats-Batch-Commit", "1")
	}
	maps.Copy(header, batch[i].Header)
	return &nats.Msg{Subject: batch[i].Subject, Header: header, Data: batch[i].Data}
}

// acknowledged returns zeros unless the reply, which may be nil, says that this many messages are stored.
func acknowledged(reply *nats.Msg, count uint64) (last, stored uint64) {
	var ack struct {
		Error    *jetstream.APIError `json:"error"`
		Sequence uint64              `json:"seq"`
		Count    uint64              `json:"count"`
	}
	if reply == nil || json.Unmarshal(reply.Data, &ack) != nil || ack.Error != nil || ack.Sequence == 0 || max(ack.Count, 1) != count {
		return 0, 0
	}
	return ack.Sequence, count
}
