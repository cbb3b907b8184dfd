package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
)

const (
	defaultPartitions = 4
	maxPartitions     = 256
	// maxWaiters lifts the server's default of 1,000 consumers a stream: each waiting client has one.
	maxWaiters = 100_000
)

// Storage describes the streams and the bucket.
type Storage struct {
	Namespace events.Namespace
	// Partitions is fixed when the log is made. Zero means what the log has, or 4 for a new one.
	Partitions int
	// Replicas is how many servers keep each stream. Zero means what it has, or 1 for a new one.
	Replicas int
}

// Provision creates whichever streams are missing, and checks the others. NewWorker does it too.
func Provision(ctx context.Context, conn *nats.Conn, storage Storage) error {
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	_, err = storage.setUp(ctx, js)
	return err
}

func (s Storage) setUp(ctx context.Context, js jetstream.JetStream) (l layout, err error) {
	err = patiently(ctx, func() error {
		l, err = s.provision(ctx, js)
		return err
	})
	return l, err
}

func (s Storage) provision(ctx context.Context, js jetstream.JetStream) (layout, error) {
	if err := cmp.Or(s.Namespace.Check(), checkServer(js.Conn())); err != nil {
		return layout{}, err
	}
	if s.Partitions < 0 || s.Partitions > maxPartitions {
		return layout{}, fmt.Errorf("partitions is %d; it must be from 1 to %d", s.Partitions, maxPartitions)
	}
	log, err := s.ensure(ctx, js, logConfig(layout{s.Namespace, cmp.Or(s.Partitions, defaultPartitions)}))
	if err != nil {
		return layout{}, err
	}
	l, err := layoutOf(s.Namespace, log)
	if err != nil {
		return l, err
	}
	if s.Partitions != 0 && s.Partitions != l.partitions {
		return l, fmt.Errorf("%s has %d partitions, which cannot be changed to %d; leave the setting out, or choose another prefix", log.Name, l.partitions, s.Partitions)
	}
	if err := checkLog(log, logConfig(l)); err != nil {
		return l, err
	}
	for _, config := range outputConfigs(l) {
		if _, err := s.ensure(ctx, js, config); err != nil {
			return l, err
		}
	}
	return l, nil
}

// logConfig leaves off every feature that lets a sender's header remove or disguise a message.
func logConfig(l layout) jetstream.StreamConfig {
	in := l.ns.String() + ".in.*.>"
	return jetstream.StreamConfig{
		Name: l.ns.LogStream(), Description: "Everything sent to gavel, in order",
		Subjects: []string{in, l.ns.String() + ".log.*.*"},
		SubjectTransform: &jetstream.SubjectTransformConfig{
			Source: in, Destination: fmt.Sprintf("%s.log.{{partition(%d,1)}}.{{wildcard(1)}}.>", l.ns, l.partitions),
		},
		Discard: jetstream.DiscardNew,
		// The shortest allowed: a Nats-Msg-Id is stream-wide, so one sender's could drop another's event.
		Duplicates: 100 * time.Millisecond,
		Metadata:   map[string]string{formatKey: strconv.Itoa(storeFormat), partitionsKey: strconv.Itoa(l.partitions)},
	}
}

func outputConfigs(l layout) []jetstream.StreamConfig {
	ns := l.ns
	return []jetstream.StreamConfig{{
		Name: ns.DecisionStream(), Description: "One decision a review",
		Subjects: []string{ns.Filter("decision", "")}, Discard: jetstream.DiscardNew, MaxConsumers: maxWaiters,
	}, {
		Name: ns.NoticeStream(), Description: "Requests, closed reviews, amendments, batches and refusals",
		Subjects: []string{ns.Filter("request", ""), ns.Filter("closed", ""), ns.Filter("amended", ""), ns.Filter("batch", ""), ns.Filter("refused", "")},
		Discard:  jetstream.DiscardNew, MaxConsumers: maxWaiters,
	}, {
		// What the client library makes for a KV bucket with a history of one.
		Name: l.bucketStream(), Description: "Per-review state, which gavel can rebuild from the log",
		Subjects: []string{"$KV." + ns.Bucket() + ".>"}, Discard: jetstream.DiscardNew,
		MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true, AllowDirect: true,
	}}
}

// ensure keeps what an operator has changed in an existing stream, such as a size limit.
func (s Storage) ensure(ctx context.Context, js jetstream.JetStream, want jetstream.StreamConfig) (jetstream.StreamConfig, error) {
	denials := denial.Watch(js.Conn())
	stream, err := js.Stream(ctx, want.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		want.Replicas = s.Replicas
		if stream, err = js.CreateStream(ctx, want); errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
			stream, err = js.Stream(ctx, want.Name)
		}
	}
	if err != nil {
		return want, explain("set up the stream "+want.Name, denials.Explain(err))
	}
	have := stream.CachedInfo().Config
	if s.Replicas != 0 && s.Replicas != have.Replicas {
		have.Replicas = s.Replicas
		if _, err := js.UpdateStream(ctx, have); err != nil {
			return have, explain(fmt.Sprintf("give the stream %s %d replicas", want.Name, s.Replicas), denials.Explain(err))
		}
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
