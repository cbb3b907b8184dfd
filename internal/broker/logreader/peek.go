package logreader

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/parallel"
)

// MaxPeek is the most subjects that one Peek may name.
const MaxPeek = 256

// ErrIncomplete means that a server answered a Peek, but not in full.
var ErrIncomplete = errors.New("the answer is incomplete")

// Peek returns the last sequence of each of the subjects that has a message, in one round trip.
//
// Any replica may answer, so the result may be out of date. To learn how recent it is, include a subject whose latest
// sequence you know. The stream must allow direct gets, and have only trusted writers, because a message's own headers
// could be mistaken for the server's.
func (s *Stream) Peek(ctx context.Context, subjects []string) (map[string]uint64, error) {
	body, err := json.Marshal(struct {
		Subjects []string `json:"multi_last"`
	}{subjects})
	if err != nil {
		return nil, err
	}
	conn := s.js.Conn()
	replies := make(chan *nats.Msg, len(subjects)+1) // SubscribeSync would make room for 65,536
	inbox, err := conn.ChanSubscribe(conn.NewInbox(), replies)
	if err != nil {
		return nil, err
	}
	defer func() { _ = inbox.Unsubscribe() }()
	if err := conn.PublishRequest(s.api+"DIRECT.GET."+s.name, inbox.Subject, body); err != nil {
		return nil, err
	}
	return s.gatherPeek(ctx, replies)
}

// gatherPeek checks that each reply names the one before it, because a dropped reply would look like a subject with no message.
func (s *Stream) gatherPeek(ctx context.Context, replies <-chan *nats.Msg) (map[string]uint64, error) {
	const endOfBatch, noResponders = "204", "503"
	found := map[string]uint64{}
	for previous := "0"; ; {
		msg, err := parallel.Receive(ctx, replies)
		if err != nil {
			return nil, err
		}
		if msg.Header.Get("Status") == noResponders {
			return nil, nats.ErrNoResponders
		}
		if msg.Header.Get(jetstream.LastSequenceHeader) != previous {
			return nil, ErrIncomplete
		}
		if msg.Header.Get("Status") == endOfBatch && msg.Header.Get("Nats-Num-Pending") == "0" {
			return found, nil
		}
		if msg.Header.Get(jetstream.StreamHeader) != s.name {
			return nil, ErrIncomplete // a mirror may hold only some of the subjects
		}
		previous = msg.Header.Get(jetstream.SequenceHeader)
		sequence, err := strconv.ParseUint(previous, 10, 64)
		if err != nil {
			return nil, ErrIncomplete
		}
		found[msg.Header.Get(jetstream.SubjectHeader)] = sequence
	}
}
