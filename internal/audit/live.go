package audit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Live is a service's streams as they were when OpenLive was called. The service goes on working, but retention is
// paused until Close.
type Live struct {
	js      jetstream.JetStream
	stream  *logreader.Stream
	about   head
	survey  consumer.Survey
	release func()
	// logRead and decisionsRead are how much of each stream has been read, in thousandths.
	logRead, decisionsRead atomic.Uint64
	messages               atomic.Int64
}

// OpenLive returns the part of a service's streams that the selection needs. The caller must close it.
func OpenLive(ctx context.Context, conn *nats.Conn, ns events.Namespace, selection Selection) (*Live, error) {
	reader, err := consumer.NewReader(ctx, conn, ns, nil)
	if err != nil {
		return nil, err
	}
	l := &Live{}
	if l.js, err = jsapi.New(conn); err != nil {
		return nil, err
	}
	l.stream = logreader.Open(l.js, ns.LogStream())
	if l.release, err = l.stream.Hold(ctx, ns.String()+".log.none.none"); err != nil {
		return nil, err
	}
	if l.survey, err = reader.Survey(ctx, selection.Pipeline, selection.Review); err != nil {
		l.release()
		return nil, err
	}
	l.about = head{Prefix: events.Namespace(ns.String()), Selection: selection, Reached: l.survey.Reached, Deleted: l.survey.Deleted}
	return l, nil
}

// Close lets retention go on.
func (l *Live) Close() { l.release() }

// Progress implements Source. The log is about three quarters of the work.
func (l *Live) Progress() (messages int64, share float64) {
	return l.messages.Load(), float64(3*l.logRead.Load()+l.decisionsRead.Load()) / 4000
}

func (l *Live) head() head { return l.about }

func (l *Live) removals(func(Problem)) ([]aggregate.Entry, error) { return l.survey.Removals, nil }

func (l *Live) get(ctx context.Context, sequence uint64) (logreader.Entry, error) {
	l.messages.Add(1)
	entry, err := l.stream.Get(ctx, sequence)
	if err != nil {
		return entry, err
	}
	return l.narrowed(entry)
}

func (l *Live) log(ctx context.Context, _ func(Problem)) entries {
	if l.survey.Sequences == nil || l.survey.Log.Skip != nil {
		return l.scan(ctx, l.survey.Log, &l.logRead, l.inPipeline)
	}
	return func(yield func(logreader.Entry, error) bool) {
		for _, sequence := range l.survey.Sequences {
			entry, err := l.get(ctx, sequence)
			if !errors.Is(err, logreader.ErrNotFound) && !yield(entry, err) {
				return
			}
		}
	}
}

// inPipeline leaves out the events and ticks of the other pipelines in the partition, and retention's notes.
func (l *Live) inPipeline(entry logreader.Entry) bool {
	tokens := strings.SplitN(entry.Subject, ".", 5)
	switch {
	case len(tokens) == 4 && tokens[1] == "log" && (tokens[3] == "removal" || tokens[3] == tombstoneKind || tokens[3] == accountKind):
		return false
	case l.about.Pipeline == "":
		return true
	case len(tokens) == 5:
		return tokens[3] == l.about.Pipeline
	}
	in := aggregate.Read(aggregate.Entry(entry))
	return in.IsRulebook() || in.Key.Pipeline == l.about.Pipeline
}

func (l *Live) outputs(ctx context.Context, _ func(Problem)) entries {
	return func(yield func(logreader.Entry, error) bool) {
		read := &l.decisionsRead
		for _, extent := range l.survey.Outputs {
			for entry, err := range l.scan(ctx, extent, read, func(entry logreader.Entry) bool { return addressOf(entry.Subject).audited() }) {
				if !yield(entry, err) {
					return
				}
			}
			read = new(atomic.Uint64)
		}
	}
}

func (l *Live) scan(ctx context.Context, extent consumer.Extent, read *atomic.Uint64, keep func(logreader.Entry) bool) entries {
	return func(yield func(logreader.Entry, error) bool) {
		var first uint64
		for entry, err := range logreader.Open(l.js, extent.Stream).Through(ctx, extent.Filter, 1, extent.End) {
			if err != nil {
				yield(entry, err)
				return
			}
			first = cmp.Or(first, entry.Sequence)
			l.messages.Add(1)
			read.Store(1000 * (entry.Sequence - first + 1) / (extent.End - first + 1))
			_, beingRemoved := slices.BinarySearch(extent.Skip, entry.Sequence)
			if beingRemoved || !keep(entry) {
				continue
			}
			if !yield(l.narrowed(entry)) {
				return
			}
		}
	}
}
