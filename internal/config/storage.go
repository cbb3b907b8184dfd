package config

import (
	"fmt"

	"github.com/gavel/gavel/events"
)

// Storage shapes the streams.
type Storage struct {
	// Prefix replaces `gavel` in every subject, stream and bucket. `--prefix` overrides it.
	Prefix events.Namespace `yaml:"prefix"`
	// Partitions is how many workers can share the log: 4 unless set, and fixed once the log exists.
	Partitions int `yaml:"partitions"`
	// Replicas is how many servers of a cluster keep each stream: 1, 3 or 5. `--replicas` overrides it.
	Replicas int `yaml:"replicas"`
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
