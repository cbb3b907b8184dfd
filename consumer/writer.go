package consumer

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

	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/lib/retry"
)

const (
	writerQueue   = 2048
	writeTimeout  = 3 * time.Second
	writeAttempts = 6
)

// errTaken means that the subject's last message is not the one that the write expected.
var errTaken = errors.New("another worker has written it")

// writer does a partition's waiting, in order. A job that is queued after a
// message was sent runs only once that message is stored.
type writer struct {
	js   jetstream.JetStream
	jobs chan func(context.Context) error
}

func newWriter(conn *nats.Conn) (*writer, error) {
	js, err := jetstream.New(conn, jetstream.WithPublishAsyncMaxPending(4*writerQueue), jetstream.WithPublishAsyncTimeout(writeTimeout))
	return &writer{js: js, jobs: make(chan func(context.Context) error, writerQueue)}, err
}

func (w *writer) close() { w.js.CleanupPublisher() }

func (w *writer) run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case job := <-w.jobs:
			if err := job(ctx); err != nil {
				return err
			}
		}
	}
}

// then queues a job. It blocks while the queue is full, which holds back the reading of the log.
func (w *writer) then(ctx context.Context, job func(context.Context) error) error {
	select {
	case w.jobs <- job:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// send publishes now, and waits in the queue.
func (w *writer) send(ctx context.Context, msg *nats.Msg) error {
	return w.then(ctx, w.start(msg).settle)
}

// put starts a compare-and-set of a key in the bucket. Revision 0 creates it.
func (w *writer) put(subject string, value any, revision uint64) (*write, error) {
	body, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(revision, 10)}}
	return w.start(&nats.Msg{Subject: subject, Header: header, Data: body}), nil
}

// write is a message on its way to a stream.
type write struct {
	writer  *writer
	msg     *nats.Msg
	future  jetstream.PubAckFuture
	err     error
	denials denial.Watcher
}

func (w *writer) start(msg *nats.Msg) *write {
	denials := denial.Watch(w.js.Conn())
	future, err := w.js.PublishMsgAsync(msg)
	return &write{writer: w, msg: msg, future: future, err: err, denials: denials}
}

// settle waits until the message is stored, by this worker or by another before it.
func (w *write) settle(ctx context.Context) error {
	if _, err := w.wait(ctx); !errors.Is(err, errTaken) {
		return err
	}
	return nil
}

// wait returns the message's sequence, and tries again if it must. Only error
// 10071 proves a conflict: 10164 speaks of a write in flight, which may yet fail.
func (w *write) wait(ctx context.Context) (uint64, error) {
	var sequence uint64
	resend := false
	err := retry.Do(ctx, retry.Doubling(20*time.Millisecond, time.Second), func() (err error) {
		if resend {
			*w = *w.writer.start(&nats.Msg{Subject: w.msg.Subject, Header: w.msg.Header, Data: w.msg.Data})
		}
		resend = true
		sequence, err = w.outcome(ctx)
		if api, ok := errors.AsType[*jetstream.APIError](err); ok && api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
			return backoff.Permanent(errTaken)
		}
		if err := w.denials.Explain(err); errors.Is(err, nats.ErrPermissionViolation) {
			return backoff.Permanent(err)
		}
		return err
	}, backoff.WithMaxTries(writeAttempts))
	if err != nil {
		return 0, cmp.Or(ctx.Err(), explain("store "+w.msg.Subject, err))
	}
	return sequence, nil
}

func (w *write) outcome(ctx context.Context) (uint64, error) {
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
