package consumer

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Survey marks a consistent snapshot of streams that may be growing, for an audit to read. Every output in the snapshot
// follows from log entries that are also in it.
//
// It is for gavel's own audit commands, and not for users.
type Survey struct {
	// Log has the pipeline's events and settings, and perhaps other pipelines' too.
	Log Extent
	// Outputs has the decisions and the notices.
	Outputs []Extent
	// Reached has a log sequence for each partition. The outputs of all entries up to that sequence are within Outputs.
	Reached []uint64
	// Sequences are the log entries that the review is built from, and those that opened the attempt that supersedes
	// it. They are nil if no review was named, or if the workers have not reached the end of Log.
	Sequences []uint64
	// Removals are the tombstones and retention's counts of removed decisions (aggregate.Account), for the pipeline or for all.
	Removals []aggregate.Entry
	// Deleted is how many decisions are gone from the whole stream, minus those that other pipelines' Removals explain.
	// It is 0 in a survey of one review, and while the workers do not yet count what they remove.
	Deleted int
}

// Extent is the messages of a stream that match Filter, up to and including End. Like Survey, it is not for users.
type Extent struct {
	Stream, Filter string
	End            uint64
	// Skip has the sequences, in order, that retention is in the middle of removing.
	Skip []uint64
}

// Survey returns the snapshot of one review, of a pipeline if review is empty, or of everything if pipeline is empty. It is not for users.
func (r *Reader) Survey(ctx context.Context, pipeline, review string) (s Survey, err error) {
	ns := r.store.NS
	outputs := ns.Filter("*", pipeline)
	s.Log = Extent{Stream: ns.LogStream(), Filter: ns.String() + ".>"}
	if pipeline != "" {
		if err := events.CheckPipeline(pipeline); err != nil {
			return s, err
		}
		s.Log.Filter = r.store.LogFilter(r.store.PartitionOf(pipeline))
		if review != "" {
			outputs = ns.String() + ".*." + pipeline + "." + events.Escape(review)
		}
	}
	s.Outputs = []Extent{{Stream: ns.DecisionStream(), Filter: outputs}, {Stream: ns.NoticeStream(), Filter: outputs}}
	if err := r.skipRemovals(ctx, &s); err != nil {
		return s, err
	}
	// A worker writes in the order log, outputs, checkpoint, so they are read in the opposite order.
	s.Reached, err = r.reached(ctx, pipeline)
	if err != nil {
		return s, err
	}
	for _, extent := range []*Extent{&s.Outputs[1], &s.Outputs[0], &s.Log} {
		extent.End, err = logreader.Open(r.store.JS, extent.Stream).SequenceOfLast(ctx, extent.Filter)
		if err != nil {
			return s, store.Explain("read the stream "+extent.Stream, err)
		}
	}
	if err := r.surveyRemovals(ctx, &s, pipeline); err != nil {
		return s, err
	}
	if review != "" {
		s.Deleted = 0
	}
	if pipeline != "" && review != "" {
		s.Sequences, err = r.sequencesAt(ctx, aggregate.Key{Pipeline: pipeline, Review: review}, s.Log.End)
	}
	return s, err
}

func (r *Reader) skipRemovals(ctx context.Context, s *Survey) error {
	removals, err := r.store.Removals(ctx)
	if err != nil {
		return store.Explain("read the stream "+s.Log.Stream, err)
	}
	var all store.Places
	for _, removal := range removals {
		// A removal with only part of its announcement in the log has either not begun or already finished, so there is nothing to skip.
		if removal.Whole() {
			all.Add(removal.Places)
		}
	}
	s.Log.Skip = sorted(all.Log)
	s.Outputs[0].Skip = sorted(all.Decisions)
	s.Outputs[1].Skip = sorted(all.Notices)
	return nil
}

func (r *Reader) surveyRemovals(ctx context.Context, s *Survey, pipeline string) error {
	// Workers start counting removals before they put later rules in force. Read the rules first, so that later rules imply that the counts exist.
	accounted, err := r.store.KeepsAccounts(ctx)
	if err != nil {
		return err
	}
	deleted, records, err := r.store.Deletions(ctx)
	if err != nil {
		return err
	}
	var others []aggregate.Entry
	for _, record := range records {
		if pipeline == "" || r.store.IsAbout(record.Subject, pipeline) {
			s.Removals = append(s.Removals, record)
		} else {
			others = append(others, record)
		}
	}
	if accounted {
		s.Deleted = max(deleted-aggregate.CountRemoved(others).Total(), 0)
	}
	return nil
}

func sorted(sequences []uint64) []uint64 { return slices.Sorted(slices.Values(sequences)) }

// reached returns the position of each partition's checkpoint. If the bucket is lost, they are all 0.
func (r *Reader) reached(ctx context.Context, pipeline string) ([]uint64, error) {
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	positions := make([]uint64, r.store.Partitions)
	for partition := range positions {
		c, err := r.store.Checkpoint(ctx, partition)
		if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
			return nil, store.Explain("read the bucket "+r.store.NS.Bucket(), err)
		}
		positions[partition] = c.Position
	}
	return positions, nil
}

func (r *Reader) sequencesAt(ctx context.Context, key aggregate.Key, end uint64) ([]uint64, error) {
	positions, err := r.reached(ctx, key.Pipeline)
	if err != nil || end == 0 || positions[r.store.PartitionOf(key.Pipeline)] < end {
		return nil, err
	}
	record, err := r.store.Record(ctx, key)
	sequences := record.Sequences(end)
	if err != nil || record.Summary.SupersededBy == "" || sequences == nil {
		return sequences, err
	}
	successor, err := r.store.Record(ctx, aggregate.Key{Pipeline: key.Pipeline, Review: record.Summary.SupersededBy})
	if err != nil {
		return nil, err
	}
	sequences = append(sequences, successor.Sequences(sequences[len(sequences)-1])...)
	return slices.Compact(sorted(sequences)), nil
}
