package consumer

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

// storeFormat is the version of the streams' layout and of the values in the bucket.
const storeFormat = 1

// The keys of the log stream's metadata.
const (
	formatKey     = "gavel.format"
	partitionsKey = "gavel.partitions"
)

// ErrNotSetUp means that no worker has ever run with this NATS account and prefix.
var ErrNotSetUp = errors.New("gavel has not been set up on this NATS server; start `gavel serve` against it, or check --prefix")

// layout names the private subjects and keys of one installation.
//
// The server does not transform a subject that has a literal * or >, so such
// messages are in no pipeline's partition. They have one of their own, the last.
type layout struct {
	ns         events.Namespace
	partitions int
}

func readLayout(ctx context.Context, js jetstream.JetStream, ns events.Namespace) (layout, error) {
	denials := denial.Watch(js.Conn())
	stream, err := js.Stream(ctx, ns.LogStream())
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return layout{}, ErrNotSetUp
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) {
		return layout{}, fmt.Errorf("cannot read the stream %s: this credential needs the role auditor, or JetStream is off (%w)", ns.LogStream(), err)
	}
	if err != nil {
		return layout{}, explain("read the stream "+ns.LogStream(), denials.Explain(err))
	}
	return layoutOf(ns, stream.CachedInfo().Config)
}

func layoutOf(ns events.Namespace, log jetstream.StreamConfig) (layout, error) {
	format, _ := strconv.Atoi(log.Metadata[formatKey])
	if err := checkFormat("the stream "+log.Name, format); err != nil {
		return layout{}, err
	}
	partitions, err := strconv.Atoi(log.Metadata[partitionsKey])
	if err != nil || partitions < 1 {
		return layout{}, fmt.Errorf("the stream %s was not made by gavel; remove it, or choose another prefix", log.Name)
	}
	return layout{ns, partitions}, nil
}

func checkFormat(what string, format int) error {
	if format > storeFormat {
		return fmt.Errorf("%s has format %d, and this gavel knows %d: %w", what, format, storeFormat, aggregate.ErrUnsupported)
	}
	return nil
}

// partitionOf is the server's partition function.
func (l layout) partitionOf(pipeline string) int {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(pipeline))
	return int(int64(hash.Sum32()) % int64(l.partitions))
}

func (l layout) logFilter(partition int) string {
	if partition == l.partitions {
		return l.ns.Filter("in", "")
	}
	return l.control(partition, ">")
}

// control is a subject that only workers publish to. It is one token shorter than any event's.
func (l layout) control(partition int, token string) string {
	return fmt.Sprintf("%s.log.%d.%s", l.ns, partition, token)
}

func (l layout) settingsSubject(partition int) string {
	return l.control(partition, aggregate.RulebookToken)
}

func (l layout) settingsFilter() string { return l.ns.String() + ".log.*." + aggregate.RulebookToken }

func (l layout) syncSubject(partition int) string {
	return fmt.Sprintf("%s.sync.%d", l.ns, partition)
}

func (l layout) crewSubject() string { return l.ns.String() + ".crew.partitions" }

func (l layout) bucketStream() string { return "KV_" + l.ns.Bucket() }

// bucketSubject is the subject of a key, or a filter, within one partition.
func (l layout) bucketSubject(partition int, key string) string {
	return "$KV." + l.ns.Bucket() + "." + strconv.Itoa(partition) + "." + key
}

func (l layout) checkpointSubject(partition int) string {
	return l.bucketSubject(partition, "checkpoint")
}

// recordSubject hashes the review id, which may hold characters that a key may not.
func (l layout) recordSubject(key aggregate.Key) string {
	return l.bucketSubject(l.partitionOf(key.Pipeline), key.Pipeline+"."+hashID(key.Review))
}

// batchSubject has one token more than a review's, so that no filter matches both.
func (l layout) batchSubject(key aggregate.Key) string {
	return l.bucketSubject(l.partitionOf(key.Pipeline), key.Pipeline+".batch."+hashID(key.Review))
}

func (l layout) batchFilter(pipeline string) string {
	return "$KV." + l.ns.Bucket() + ".*." + cmp.Or(pipeline, "*") + ".batch.*"
}

func (l layout) isBatchSubject(subject string) bool { return strings.Count(subject, ".") == 5 }

func hashID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base64.RawURLEncoding.EncodeToString(sum[:18])
}

// recordFilter matches the records of one pipeline, or of all if it is empty.
func (l layout) recordFilter(pipeline string) string {
	if pipeline == "" {
		return "$KV." + l.ns.Bucket() + ".*.*.*"
	}
	return l.bucketSubject(l.partitionOf(pipeline), pipeline+".*")
}
