package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
)

// Format is the version of the streams' layout and of the values in the bucket.
const Format = 1

// The keys of the log stream's metadata.
const (
	formatKey     = "gavel.format"
	partitionsKey = "gavel.partitions"
)

// ErrNotSetUp means that no worker has ever run with this NATS account and prefix.
var ErrNotSetUp = errors.New("gavel has not been set up on this NATS server; start `gavel serve` against it, or check --prefix")

// Layout names the private subjects and keys of one installation.
//
// The server does not transform a subject that has a literal * or >, so such
// messages are in no pipeline's partition. They have one of their own, the last.
type Layout struct {
	NS         events.Namespace
	Partitions int
}

// ReadLayout returns the layout of an installation that exists, or ErrNotSetUp.
func ReadLayout(ctx context.Context, js jetstream.JetStream, ns events.Namespace) (Layout, error) {
	denials := denial.Watch(js.Conn())
	stream, err := js.Stream(ctx, ns.LogStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return Layout{}, ErrNotSetUp
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return Layout{}, fmt.Errorf("cannot read the stream %s: this credential needs the role auditor, or JetStream is off, or --js-domain is wrong (%w)", ns.LogStream(), err)
	}
	if err != nil {
		return Layout{}, Explain("read the stream "+ns.LogStream(), denials.Explain(err))
	}
	return layoutOf(ns, stream.CachedInfo().Config)
}

func layoutOf(ns events.Namespace, log jetstream.StreamConfig) (Layout, error) {
	format, _ := strconv.Atoi(log.Metadata[formatKey])
	if err := checkFormat("the stream "+log.Name, format, Format); err != nil {
		return Layout{}, err
	}
	partitions, err := strconv.Atoi(log.Metadata[partitionsKey])
	if err != nil || partitions < 1 {
		return Layout{}, fmt.Errorf("the stream %s was not made by gavel; remove it, or choose another prefix", log.Name)
	}
	return Layout{ns, partitions}, nil
}

func checkFormat(what string, format, latest int) error {
	if format > latest {
		return fmt.Errorf("%s has format %d, and this gavel knows %d: %w", what, format, latest, aggregate.ErrUnsupported)
	}
	return nil
}

// PartitionOf returns a pipeline's partition. It must match the hash in the server's subject transform.
func (l Layout) PartitionOf(pipeline string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(pipeline))
	return int(int64(hash.Sum32()) % int64(l.Partitions))
}

// PartitionsOf returns a pipeline's partition, or every partition if the name is empty.
func (l Layout) PartitionsOf(pipeline string) (partitions []int) {
	for partition := range l.Partitions {
		if pipeline == "" || partition == l.PartitionOf(pipeline) {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

// LogFilter matches all of one partition's log.
func (l Layout) LogFilter(partition int) string {
	if partition == l.Partitions {
		return l.NS.Filter("in", "")
	}
	return l.Control(partition, ">")
}

// Control is a subject that only workers publish to. It is one token shorter than any event's.
func (l Layout) Control(partition int, token string) string {
	return fmt.Sprintf("%s.log.%d.%s", l.NS, partition, token)
}

// SettingsSubject is where a partition's rulebooks are.
func (l Layout) SettingsSubject(partition int) string {
	return l.Control(partition, aggregate.RulebookToken)
}

// SettingsFilter matches every partition's SettingsSubject.
func (l Layout) SettingsFilter() string { return l.NS.String() + ".log.*." + aggregate.RulebookToken }

// SyncSubject is where a reader asks a partition's owner to bring the bucket up to date.
func (l Layout) SyncSubject(partition int) string {
	return fmt.Sprintf("%s.sync.%d", l.NS, partition)
}

// MembersSubject is where workers announce themselves. Every release must use the same one.
func (l Layout) MembersSubject() string { return l.NS.String() + ".crew.partitions" }

// BucketStream names the stream behind the bucket.
func (l Layout) BucketStream() string { return "KV_" + l.NS.Bucket() }

// BucketSubject is the subject of a key, or a filter, within one partition.
func (l Layout) BucketSubject(partition int, key string) string {
	return "$KV." + l.NS.Bucket() + "." + strconv.Itoa(partition) + "." + key
}

// CheckpointSubject is the subject of a partition's checkpoint in the bucket.
func (l Layout) CheckpointSubject(partition int) string {
	return l.BucketSubject(partition, "checkpoint")
}

// RecordSubject hashes the review id, which may hold characters that a key may not.
func (l Layout) RecordSubject(key aggregate.Key) string {
	return l.BucketSubject(l.PartitionOf(key.Pipeline), key.Pipeline+"."+hashID(key.Review))
}

// BatchSubject has one token more than a review's, so that no filter matches both.
func (l Layout) BatchSubject(key aggregate.Key) string {
	return l.BucketSubject(l.PartitionOf(key.Pipeline), key.Pipeline+".batch."+hashID(key.Review))
}

// BatchFilter matches the batches of one pipeline, or of all if it is empty.
func (l Layout) BatchFilter(pipeline string) string {
	return "$KV." + l.NS.Bucket() + ".*." + cmp.Or(pipeline, "*") + ".batch.*"
}

// IsBatchSubject reports whether a subject in the bucket is a batch's.
func (l Layout) IsBatchSubject(subject string) bool { return strings.Count(subject, ".") == 5 }

func hashID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// RecordFilter matches the records of one pipeline, or of all if it is empty.
func (l Layout) RecordFilter(pipeline string) string {
	if pipeline == "" {
		return "$KV." + l.NS.Bucket() + ".*.*.*"
	}
	return l.BucketSubject(l.PartitionOf(pipeline), pipeline+".*")
}
