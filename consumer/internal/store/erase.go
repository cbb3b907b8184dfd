package store

import (
	"context"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Attempts returns the summaries of a review and of every attempt that it is linked to, its own first. The summary of
// an id that nothing has opened has only its key. Attempts for which skip returns true are left out.
func (s Store) Attempts(ctx context.Context, key aggregate.Key, skip func(aggregate.Key) bool) (attempts []aggregate.Summary, err error) {
	seen := map[string]bool{"": true, key.Review: true}
	for queue := []aggregate.Key{key}; len(queue) > 0; queue = queue[1:] {
		record, err := s.Record(ctx, queue[0])
		if err != nil {
			return nil, err
		}
		record.Summary.Key = queue[0]
		attempts = append(attempts, record.Summary)
		for _, id := range []string{record.Summary.Supersedes, record.Summary.SupersededBy} {
			next := aggregate.Key{Pipeline: key.Pipeline, Review: id}
			if !seen[id] && !skip(next) {
				queue = append(queue, next)
			}
			seen[id] = true
		}
	}
	return attempts, nil
}

// DecisionsOf returns the sequences of the decisions that these reviews have.
func (s Store) DecisionsOf(ctx context.Context, keys []aggregate.Key) ([]uint64, error) {
	sequences, err := FetchAll(ctx, keys, func(ctx context.Context, key aggregate.Key) (uint64, error) {
		return s.Decisions.SequenceOfLast(ctx, s.NS.Decision(key.Pipeline, key.Review))
	})
	return slices.DeleteFunc(sequences, func(sequence uint64) bool { return sequence == 0 }), err
}

// EntriesOf returns the sequences of the log entries about these reviews of one pipeline, up to the sequence through.
// It reads the whole partition, because records do not list refused and duplicate entries.
func (s Store) EntriesOf(ctx context.Context, keys []aggregate.Key, through uint64) (sequences []uint64, err error) {
	partition := s.PartitionOf(keys[0].Pipeline)
	wanted := setOf(keys)
	successors := map[uint64]aggregate.Key{}
	for entry, err := range s.Log.ToEnd(ctx, s.LogFilter(partition), 1) {
		if err != nil {
			return nil, err
		}
		tokens := strings.SplitN(entry.Subject, ".", 5)
		if entry.Sequence > through || len(tokens) == 5 && tokens[3] != keys[0].Pipeline {
			continue
		}
		in := s.Parse(entry, partition)
		if wanted[in.Key] {
			sequences = append(sequences, in.Sequence)
		} else if named := in.Keys(); len(named) > 1 && wanted[named[1]] {
			successors[in.Sequence] = in.Key
		}
	}
	// Include refused events that tried to supersede one of the reviews. With that review gone, a replay would accept them.
	for sequence, key := range successors {
		record, err := s.Record(ctx, key)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(record.Sequences(sequence), sequence) {
			sequences = append(sequences, sequence)
		}
	}
	return sequences, nil
}

func setOf(keys []aggregate.Key) map[aggregate.Key]bool {
	set := make(map[aggregate.Key]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// noticesOf returns the sequences of the notices about these reviews of one pipeline, except the notices of their erasure.
func (s Store) noticesOf(ctx context.Context, keys []aggregate.Key) (sequences []uint64, err error) {
	pipeline := keys[0].Pipeline
	wanted := setOf(keys)
	for entry, err := range s.Notices.ToEnd(ctx, s.NS.Filter("*", pipeline), 1) {
		if err != nil {
			return nil, err
		}
		// A refusal's subject names its sender, so only the event says which review a notice is about.
		var event events.Event
		_ = event.UnmarshalJSON(entry.Body)
		if wanted[aggregate.Key{Pipeline: pipeline, Review: event.Subject}] && event.Type != events.TypeErased && event.Type != events.TypeBatch {
			sequences = append(sequences, entry.Sequence)
		}
	}
	return sequences, nil
}

// PurgeRecords removes reviews from the bucket.
func (s Store) PurgeRecords(ctx context.Context, keys ...aggregate.Key) error {
	return s.purge(ctx, lists.Map(keys, func(key aggregate.Key) RecordRef { return RecordRef{Subject: s.RecordSubject(key)} })...)
}

// EraseContent deletes the decisions, notices and log entries of a tombstone's reviews. It may be repeated.
func (s Store) EraseContent(ctx context.Context, t *aggregate.Tombstone) error {
	keys := t.Keys()
	decisions, err := s.DecisionsOf(ctx, keys)
	if err != nil {
		return err
	}
	if err := s.Overwrite(ctx, s.Decisions, decisions...); err != nil {
		return err
	}
	notices, err := s.noticesOf(ctx, keys)
	if err != nil {
		return err
	}
	if err := s.Overwrite(ctx, s.Notices, notices...); err != nil {
		return err
	}
	entries, err := s.EntriesOf(ctx, keys, t.Through)
	if err != nil {
		return err
	}
	return s.Overwrite(ctx, s.Log, entries...)
}
