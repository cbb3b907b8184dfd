package store

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

const (
	defaultPartitions = 4
	maxPartitions     = 256
	// maxWaiters raises the server's default of 1,000 consumers for a stream, because each waiting client has one.
	maxWaiters = 100_000
)

// Each stream's share of the storage, for a NATS account that requires size limits. The publishers' bucket gets a share too.
const (
	logPercent      = 45
	decisionPercent = 25
	noticePercent   = 10
	bucketPercent   = 10
)

// Config has the fields of consumer.Storage.
type Config struct {
	Namespace   events.Namespace
	Partitions  int
	Replicas    int
	BatchWrites *bool

	LogBytes, DecisionBytes, NoticeBytes, BucketBytes int64
}

// SetUp is like Provision, and waits for a cluster that is still starting.
func (s Config) SetUp(ctx context.Context, js jetstream.JetStream, logger *slog.Logger) (l Layout, err error) {
	err = election.Await(ctx, logger, func(ctx context.Context) error {
		l, err = s.Provision(ctx, js)
		return err
	}, election.ForAMinute)
	return l, err
}

// Provision creates whichever streams are missing, and checks the others.
func (s Config) Provision(ctx context.Context, js jetstream.JetStream) (Layout, error) {
	if err := cmp.Or(s.Namespace.Check(), checkServer(js.Conn())); err != nil {
		return Layout{}, err
	}
	if s.Partitions < 0 || s.Partitions > maxPartitions {
		return Layout{}, fmt.Errorf("partitions is %d; it must be from 1 to %d", s.Partitions, maxPartitions)
	}
	log, err := s.ensure(ctx, js, logStream(Layout{s.Namespace, cmp.Or(s.Partitions, defaultPartitions)}), s.LogBytes, logPercent)
	if err != nil {
		return Layout{}, err
	}
	l, err := layoutOf(s.Namespace, log)
	if err != nil {
		return l, err
	}
	if s.Partitions != 0 && s.Partitions != l.Partitions {
		return l, fmt.Errorf("%s has %d partitions, which cannot be changed to %d; leave the setting out, or choose another prefix", log.Name, l.Partitions, s.Partitions)
	}
	if err := checkLog(log, logStream(l).StreamConfig); err != nil {
		return l, err
	}
	if _, err := s.ensure(ctx, js, decisionStream(l.NS), s.DecisionBytes, decisionPercent); err != nil {
		return l, err
	}
	if _, err := s.ensure(ctx, js, noticeStream(l.NS), s.NoticeBytes, noticePercent); err != nil {
		return l, err
	}
	bucket := jsapi.Bucket(l.NS.Bucket(), "Per-review state, which gavel can rebuild from the log", 1)
	_, err = s.ensure(ctx, js, bucket, s.BucketBytes, bucketPercent)
	return l, err
}

// logStream returns the log's configuration. It leaves off every feature that lets a sender's header remove or disguise a message.
func logStream(l Layout) jsapi.Stream {
	in := l.NS.String() + ".in.*.>"
	return jsapi.Stream{StreamConfig: jetstream.StreamConfig{
		Name: l.NS.LogStream(), Description: "Everything sent to gavel, in order",
		Subjects: []string{in, l.NS.String() + ".log.*.*"},
		SubjectTransform: &jetstream.SubjectTransformConfig{
			Source: in, Destination: fmt.Sprintf("%s.log.{{partition(%d,1)}}.{{wildcard(1)}}.>", l.NS, l.Partitions),
		},
		Discard: jetstream.DiscardNew,
		// This is the shortest window allowed. A Nats-Msg-Id applies to the whole stream, so one sender could use it to drop another's event.
		Duplicates: 100 * time.Millisecond,
		Metadata:   map[string]string{formatKey: strconv.Itoa(Format), partitionsKey: strconv.Itoa(l.Partitions)},
	}}
}

func decisionStream(ns events.Namespace) jsapi.Stream {
	return jsapi.Stream{StreamConfig: jetstream.StreamConfig{
		Name: ns.DecisionStream(), Description: "One decision a review",
		Subjects: []string{ns.Filter("decision", "")}, Discard: jetstream.DiscardNew, MaxConsumers: maxWaiters,
	}}
}

func noticeStream(ns events.Namespace) jsapi.Stream {
	return jsapi.Stream{StreamConfig: jetstream.StreamConfig{
		Name: ns.NoticeStream(), Description: "Requests, closed reviews, amendments, batches and refusals",
		Subjects: []string{ns.Filter("request", ""), ns.Filter("closed", ""), ns.Filter("amended", ""), ns.Filter("batch", ""), ns.Filter("refused", "")},
		Discard:  jetstream.DiscardNew, MaxConsumers: maxWaiters,
	}}
}

func (s Config) ensure(ctx context.Context, js jetstream.JetStream, want jsapi.Stream, size, percent int64) (jetstream.StreamConfig, error) {
	want.Replicas = s.Replicas
	want.MaxBytes = size
	want.Percent = percent
	denials := denial.Watch(js.Conn())
	have, err := want.Ensure(ctx, js)
	if err != nil {
		return have, Explain("set up the stream "+want.Name, denials.Explain(err))
	}
	if s.BatchWrites != nil && *s.BatchWrites != have.AllowAtomicPublish {
		have.AllowAtomicPublish = *s.BatchWrites
		// Only speed depends on it, so a failure, as on a full disk, must not keep a worker from starting.
		_, _ = js.UpdateStream(ctx, have)
	}
	return have, nil
}

func checkLog(have, want jetstream.StreamConfig) error {
	var wrong string
	switch {
	case have.SubjectTransform == nil || *have.SubjectTransform != *want.SubjectTransform:
		wrong = "has another subject transform than " + want.SubjectTransform.Destination
	case !slices.Contains(have.Subjects, want.Subjects[0]) || !slices.Contains(have.Subjects, want.Subjects[1]):
		wrong = fmt.Sprintf("lacks one of the subjects %v", want.Subjects)
	case have.MaxAge != 0 || have.MaxMsgsPerSubject > 0 || have.Discard != jetstream.DiscardNew:
		wrong = "discards old messages, which open reviews may need (use gavel's retention setting)"
	case have.AllowRollup || have.AllowMsgTTL:
		wrong = "allows rollups or message TTLs, with which a sender could remove events"
	default:
		return nil
	}
	return fmt.Errorf("the stream %s %s; change it back with `nats stream edit`", have.Name, wrong)
}
