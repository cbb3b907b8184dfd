//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// message is one stored message.
type message struct {
	sequence uint64
	time     time.Time
	subject  string
	body     []byte
}

type streams struct {
	log, decisions, notices []message
	// delivered has the id of each event that the publishers have delivered.
	delivered map[string]bool
}

// readStreams reads all that the streams hold now.
func readStreams(ctx context.Context, js jetstream.JetStream) (s streams, err error) {
	for name, messages := range map[string]*[]message{logStream: &s.log, decisionStream: &s.decisions, noticeStream: &s.notices} {
		if *messages, err = readAfter(ctx, js, name, 0); err != nil {
			return s, err
		}
	}
	return s, nil
}

// readAfter returns the messages after a sequence, as the stream's leader has them. On an error, it also returns those read so far.
func readAfter(ctx context.Context, js jetstream.JetStream, name string, at uint64) (read []message, err error) {
	const wait = 3 * time.Second
	asking, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	last, err := lastSequence(asking, js, name)
	if err != nil || at >= last {
		return nil, err
	}
	from := jetstream.OrderedConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: at + 1, MaxResetAttempts: 1, InactiveThreshold: wait}
	consumer, err := js.OrderedConsumer(asking, name, from)
	if err != nil {
		return nil, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	defer messages.Stop()
	for at < last {
		msg, err := messages.Next(jetstream.NextMaxWait(wait))
		if err != nil {
			return read, err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return read, err
		}
		at = meta.Sequence.Stream
		read = append(read, message{at, meta.Timestamp, msg.Subject(), msg.Data()})
	}
	return read, nil
}

// lastSequence asks the leader for the sequence of the last message that still exists. It filters on "gavel.>",
// because for ">" the server would look only at the stream's last sequence, which may have been deleted.
func lastSequence(ctx context.Context, js jetstream.JetStream, name string) (uint64, error) {
	reply, err := js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.MSG.GET."+name, []byte(`{"last_by_subj":"gavel.>"}`))
	if err != nil {
		return 0, err
	}
	var found struct {
		Message struct{ Seq uint64 }
		Error   *jetstream.APIError
	}
	if err := json.Unmarshal(reply.Data, &found); err != nil {
		return 0, err
	}
	if found.Error != nil && !errors.Is(found.Error, jetstream.ErrMsgNotFound) {
		return 0, found.Error
	}
	return found.Message.Seq, nil
}

func (s *site) holds(ctx context.Context, name string, subjects int) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	stream, err := s.js.Stream(ctx, name)
	if err != nil {
		return err
	}
	if have := stream.CachedInfo().State.NumSubjects; have < uint64(subjects) {
		return fmt.Errorf("%s has %d subjects of %d", name, have, subjects)
	}
	return nil
}
