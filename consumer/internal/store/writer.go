package store

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/bulk"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	writerQueue   = 2048
	writeAttempts = 6
)

// WriteTimeout is how long one attempt at a write may take.
const WriteTimeout = 3 * time.Second

// errTaken means that the subject's last message is not the one that the write expected.
var errTaken = errors.New("another worker has written it")

// Writer waits for a partition's writes, in order. A job that is queued after a
// message was sent runs only once that message is stored.
type Writer struct {
	// Log and Decisions send batches to those streams.
	Log, Decisions *bulk.Publisher

	bucket *bulk.Publisher
	js     jetstream.JetStream
	jobs   chan func(context.Context) error
}

// NewWriter returns a writer, which the caller must run and then close.
func NewWriter(conn *nats.Conn) (*Writer, error) {
	js, err := jsapi.New(conn, jetstream.WithPublishAsyncMaxPending(4*writerQueue), jetstream.WithPublishAsyncTimeout(WriteTimeout))
	return &Writer{
		Log: bulk.New(conn), Decisions: bulk.New(conn), bucket: bulk.New(conn),
		js: js, jobs: make(chan func(context.Context) error, writerQueue),
	}, err
}

// Close abandons the writes that are in flight.
func (w *Writer) Close() { w.js.CleanupPublisher() }

// Run does the jobs until one fails or ctx ends.
func (w *Writer) Run(ctx context.Context) error {
	for {
		job, err := parallel.Receive(ctx, w.jobs)
		if err == nil {
			err = job(ctx)
		}
		if err != nil {
			return err
		}
	}
}

// Then queues a job. It blocks while the queue is full, which holds back the reading of the log.
func (w *Writer) Then(ctx context.Context, job func(context.Context) error) error {
	return parallel.Send(ctx, w.jobs, job)
}

// Send publishes a message now, and queues the wait for it to be stored.
func (w *Writer) Send(ctx context.Context, msg *nats.Msg) error {
	return w.Then(ctx, w.Start(msg).awaitStored)
}

// SendAll is Send for many messages to one stream. If they go as a batch, it waits until that is stored.
func (w *Writer) SendAll(ctx context.Context, stream *bulk.Publisher, msgs []*nats.Msg) error {
	stored := stream.Publish(ctx, msgs)
	for _, msg := range msgs[len(stored):] {
		if err := w.Send(ctx, msg); err != nil {
			return err
		}
	}
	return nil
}

// StartAll is like SendAll, for messages that may be lost.
func (w *Writer) StartAll(ctx context.Context, stream *bulk.Publisher, msgs []*nats.Msg) {
	stored := stream.Publish(ctx, msgs)
	for _, msg := range msgs[len(stored):] {
		w.Start(msg)
	}
}

// put does a compare-and-set of a key in the bucket, and returns its new revision.
func (w *Writer) put(ctx context.Context, subject string, value any, revision uint64) (uint64, error) {
	msg, err := putMessage(subject, value, revision)
	if err != nil {
		return 0, err
	}
	return w.Start(msg).wait(ctx)
}

// putMessage returns a compare-and-set of a key in the bucket. Revision 0 creates it.
func putMessage(subject string, value any, revision uint64) (*nats.Msg, error) {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(revision, 10)}}
	return &nats.Msg{Subject: subject, Header: header, Data: body}, err
}

// Write is a message on its way to a stream.
type Write struct {
	writer  *Writer
	msg     *nats.Msg
	future  jetstream.PubAckFuture
	err     error
	denials denial.Watcher
}

// Start publishes a message without waiting for it to be stored.
func (w *Writer) Start(msg *nats.Msg) *Write {
	msg.Subject = jsapi.WriteSubject(w.js, msg.Subject)
	denials := denial.Watch(w.js.Conn())
	future, err := w.js.PublishMsgAsync(msg)
	return &Write{writer: w, msg: msg, future: future, err: err, denials: denials}
}

// awaitStored waits until the message is stored, by this worker or by another before it.
func (w *Write) awaitStored(ctx context.Context) error {
	if _, err := w.wait(ctx); !errors.Is(err, errTaken) {
		return err
	}
	return nil
}

// wait returns the message's sequence once it is stored, and resends it after a temporary failure. Only error 10071
// (wrong last sequence) proves a conflict. Error 10164 means that another write is in flight, and that one may yet fail.
func (w *Write) wait(ctx context.Context) (uint64, error) {
	var sequence uint64
	resend := false
	err := retry.Do(ctx, retry.Doubling(20*time.Millisecond, time.Second), func() (err error) {
		if resend {
			*w = *w.writer.Start(&nats.Msg{Subject: w.msg.Subject, Header: w.msg.Header, Data: w.msg.Data})
		}
		resend = true
		sequence, err = w.outcome(ctx)
		if jsapi.Code(err) == jetstream.JSErrCodeStreamWrongLastSequence {
			return backoff.Permanent(errTaken)
		}
		if jsapi.IsFull(err) {
			return backoff.Permanent(err) // retrying is useless until retention or an operator frees space
		}
		if err := w.denials.Explain(err); errors.Is(err, nats.ErrPermissionViolation) {
			return backoff.Permanent(err)
		}
		return err
	}, backoff.WithMaxTries(writeAttempts))
	if err != nil {
		return 0, cmp.Or(ctx.Err(), Explain("store "+w.msg.Subject, err))
	}
	return sequence, nil
}

func (w *Write) outcome(ctx context.Context) (uint64, error) {
	if w.err != nil {
		return 0, w.err
	}
	select {
	case ack := <-w.future.Ok():
		return ack.Sequence, nil
	case err := <-w.future.Err():
		return 0, err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}
