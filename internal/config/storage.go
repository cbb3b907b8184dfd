package config

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"github.com/gavel/gavel/events"
)

// Storage holds the settings of the streams.
type Storage struct {
	// Prefix replaces `gavel` in every subject, stream and bucket. `--prefix` overrides it.
	Prefix events.Namespace `yaml:"prefix"`
	// Partitions is how many workers can share the log: 4 unless set, and fixed once the log exists.
	Partitions int `yaml:"partitions"`
	// Replicas is how many servers of a cluster keep each stream: 1, 3 or 5. `--replicas` overrides it.
	Replicas int `yaml:"replicas"`
	// MaxBytes limits the streams' sizes. A stream that is left out keeps its limit, and a new one has none unless the [account](operations.md#someone-elses-nats) demands one.
	MaxBytes StreamSizes `yaml:"max_bytes"`
}

// StreamSizes are the most that each stream may hold on one server.
type StreamSizes struct {
	// Log limits all that is sent to gavel, such as `4GiB` or `500MB`.
	Log Size `yaml:"log"`
	// Decisions limits the decisions.
	Decisions Size `yaml:"decisions"`
	// Notices limits all else that gavel writes.
	Notices Size `yaml:"notices"`
	// Reviews limits the bucket of the reviews' state.
	Reviews Size `yaml:"reviews"`
	// Publishers limits the bucket of the publishers' health and parked events.
	Publishers Size `yaml:"publishers"`
}

// Size is a number of bytes.
type Size int64

// UnmarshalText reads a size such as 4GiB. The smallest size that it takes has room for the largest message.
func (s *Size) UnmarshalText(text []byte) error {
	const least = 1 << 20
	size, err := humanize.ParseBytes(string(text))
	// The library drops commas, so it would read 1,5GB as 15GB.
	if err != nil || size < least || size > math.MaxInt64 || bytes.ContainsRune(text, ',') {
		return errors.New("expected a size of at least 1MiB, such as 500MB or 1.5GiB")
	}
	*s = Size(size)
	return nil
}

func (s *Storage) check() error {
	const maxPartitions, maxReplicas = 256, 5
	if s.Partitions < 0 || s.Partitions > maxPartitions {
		return At(fmt.Errorf("%d is out of range; give from 1 to %d", s.Partitions, maxPartitions), "partitions")
	}
	if s.Replicas < 0 || s.Replicas > maxReplicas {
		return At(fmt.Errorf("%d is out of range; give from 1 to %d", s.Replicas, maxReplicas), "replicas")
	}
	return At(s.Prefix.Check(), "prefix")
}
