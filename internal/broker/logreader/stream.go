// Package logreader reads a JetStream stream in order, whatever its senders wrote.
//
// The client library's own readers trust a message's headers. They mistake one with a "Status" header and no body for
// the server's, and cannot fetch one with broken headers at all. The log may hold such messages, and each must be
// accounted for. The library's lookups may also be answered by a stale replica.
package logreader

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

// ErrNotFound means that the stream has no such message.
var ErrNotFound = errors.New("no such message")

// IgnoreNotFound returns nil in place of ErrNotFound.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

const apiTimeout = 5 * time.Second

// Entry is a stored message. It converts to aggregate.Entry.
type Entry struct {
	Sequence uint64
	Time     time.Time
	Subject  string
	Header   map[string][]string
	Body     []byte
}

// Stream reads one stream. It is safe for concurrent use.
type Stream struct {
	js   jetstream.JetStream
	name string
	api  string
	// headersOnly leaves out the bodies of what is followed or scanned.
	headersOnly bool
}

// Open returns a reader of the named stream, without checking that it exists.
func Open(js jetstream.JetStream, name string) *Stream {
	return &Stream{js: js, name: name, api: jsapi.Prefix(js)}
}

// Name returns the stream's name.
func (s *Stream) Name() string { return s.name }

// HeadersOnly returns a reader whose Follow and Scan leave out the bodies, and read only a little ahead.
func (s *Stream) HeadersOnly() *Stream {
	light := *s
	light.headersOnly = true
	return &light
}

type getRequest struct {
	Sequence uint64 `json:"seq,omitzero"`
	LastFor  string `json:"last_by_subj,omitempty"`
	NextFor  string `json:"next_by_subj,omitempty"`
}

// Get returns the message at a sequence, as the stream's leader has it.
func (s *Stream) Get(ctx context.Context, sequence uint64) (Entry, error) {
	return s.get(ctx, getRequest{Sequence: sequence})
}

// Last returns the latest message that matches a subject or filter, as the stream's leader has it.
func (s *Stream) Last(ctx context.Context, subject string) (Entry, error) {
	return s.get(ctx, getRequest{LastFor: subject})
}

// SequenceOfLast returns the sequence of the message that Last returns, or 0 if there is none.
func (s *Stream) SequenceOfLast(ctx context.Context, subject string) (uint64, error) {
	entry, err := s.Last(ctx, subject)
	return entry.Sequence, IgnoreNotFound(err)
}

// Has reports whether the stream's leader has a message at a sequence.
func (s *Stream) Has(ctx context.Context, sequence uint64) (bool, error) {
	_, err := s.Get(ctx, sequence)
	return err == nil, IgnoreNotFound(err)
}

// First returns the earliest message from a sequence on that matches a filter, as the stream's leader has it.
func (s *Stream) First(ctx context.Context, filter string, from uint64) (Entry, error) {
	return s.get(ctx, getRequest{Sequence: from, NextFor: filter})
}

// LastSequence is like End, and cheaper, for a credential that may ask for the stream's state.
func (s *Stream) LastSequence(ctx context.Context) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	stream, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", s.name, err)
	}
	return stream.CachedInfo().State.LastSeq, nil
}

// SequenceAt returns a start from which a reader gets every message stored at or after a time, and few before it.
// It asks through a consumer, so it works with a credential that may only follow the filter.
func (s *Stream) SequenceAt(ctx context.Context, filter string, at time.Time) (uint64, error) {
	before, err := s.position(ctx, jetstream.ConsumerConfig{FilterSubject: filter, DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &at})
	return before + 1, err
}

// End returns the stream's last sequence. It asks in the same way as SequenceAt.
func (s *Stream) End(ctx context.Context, filter string) (uint64, error) {
	return s.position(ctx, jetstream.ConsumerConfig{FilterSubject: filter, DeliverPolicy: jetstream.DeliverNewPolicy})
}

// position returns the sequence after which such a consumer would start.
func (s *Stream) position(ctx context.Context, config jetstream.ConsumerConfig) (uint64, error) {
	config.AckPolicy = jetstream.AckNonePolicy
	config.MemoryStorage = true
	config.Replicas = 1
	config.InactiveThreshold = time.Second
	consumer, err := s.createConsumer(ctx, config)
	if err != nil {
		return 0, err
	}
	return consumer.CachedInfo().Delivered.Stream, nil
}

func (s *Stream) createConsumer(ctx context.Context, config jetstream.ConsumerConfig) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	denials := denial.Watch(s.js.Conn())
	consumer, err := s.js.CreateConsumer(ctx, s.name, config)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.name, jsapi.NameLimit(denials.Explain(err)))
	}
	return consumer, nil
}

func (s *Stream) get(ctx context.Context, request getRequest) (Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	body, err := json.Marshal(request, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return Entry{}, err
	}
	denials := denial.Watch(s.js.Conn())
	msg, err := s.js.Conn().RequestWithContext(ctx, s.api+"STREAM.MSG.GET."+s.name, body)
	if err != nil {
		return Entry{}, fmt.Errorf("read %s: %w", s.name, denials.Explain(err))
	}
	var reply struct {
		Error   *jetstream.APIError `json:"error"`
		Message struct {
			Subject  string    `json:"subject"`
			Sequence uint64    `json:"seq"`
			Header   []byte    `json:"hdrs"`
			Data     []byte    `json:"data"`
			Time     time.Time `json:"time"`
		} `json:"message"`
	}
	if err := json.Unmarshal(msg.Data, &reply, jsontext.AllowInvalidUTF8(true)); err != nil {
		return Entry{}, fmt.Errorf("read %s: %w", s.name, err)
	}
	if reply.Error != nil {
		if reply.Error.ErrorCode == jetstream.JSErrCodeMessageNotFound {
			return Entry{}, ErrNotFound
		}
		return Entry{}, fmt.Errorf("read %s: %w", s.name, reply.Error)
	}
	stored := reply.Message
	entry := Entry{Sequence: stored.Sequence, Time: stored.Time, Subject: stored.Subject, Body: stored.Data}
	if len(stored.Header) > 0 {
		// Broken headers are dropped, as they are when a consumer delivers the message.
		entry.Header, _ = nats.DecodeHeadersMsg(stored.Header)
	}
	return entry, nil
}
