package store

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/broker/jsapi"
)

// WritesAtOnce is how many records may be on their way to the bucket together.
const WritesAtOnce = 1024

// Commit is a snapshot of a partition's changed records, and the checkpoint that follows from them.
// Each holds the revision that it replaces, and gets its new revision when it is stored.
type Commit struct {
	Records    []Record
	Batches    []BatchRecord
	Checkpoint Checkpoint
}

// Commit must run once every earlier output is stored. It writes the checkpoint last.
//
// The streams cannot be written atomically together, so the order of writes is what makes a crash safe. Outputs come
// first: if a record said "finished" and its decision was then lost, no timer would fire to emit it again. The
// checkpoint comes last: after a crash, the entries past it are applied again, which is harmless.
func (s Store) Commit(ctx context.Context, w *Writer, partition int, c *Commit) (err error) {
	if err := s.CheckOwner(ctx, partition, c.Checkpoint.Revision); err != nil {
		return err
	}
	for records := range slices.Chunk(c.Records, WritesAtOnce) {
		if err := s.putRecords(ctx, w, records); err != nil {
			return err
		}
	}
	for i, batch := range c.Batches {
		c.Batches[i].Revision, err = w.put(ctx, s.BatchSubject(batch.Key()), batch, batch.Revision)
		if err != nil {
			return err
		}
	}
	return s.PutCheckpoint(ctx, w, partition, &c.Checkpoint)
}

// putRecords sends new records in atomic batches if it can, and updates one by one. In a batch, the server may delete a key's
// old value from the disk before it syncs the new one, so a power cut could lose both.
func (s Store) putRecords(ctx context.Context, w *Writer, records []Record) error {
	var creations []*nats.Msg
	var created []int
	writes := make([]*Write, len(records))
	for i, r := range records {
		msg, err := putMessage(s.RecordSubject(r.Summary.Key), r, r.Revision)
		if err != nil {
			return err
		}
		if r.Revision != 0 {
			writes[i] = w.Start(msg)
			continue
		}
		msg.Subject = jsapi.WriteSubject(w.js, msg.Subject)
		creations = append(creations, msg)
		created = append(created, i)
	}
	revisions := w.bucket.Publish(ctx, creations)
	for n, i := range created {
		if n < len(revisions) {
			records[i].Revision = revisions[n]
		} else {
			writes[i] = w.Start(creations[n])
		}
	}
	for i, write := range writes {
		if write == nil {
			continue
		}
		revision, err := write.wait(ctx)
		if err != nil {
			return err
		}
		records[i].Revision = revision
	}
	return nil
}

// PutCheckpoint writes a checkpoint by compare-and-set, and gives it its new revision.
func (s Store) PutCheckpoint(ctx context.Context, w *Writer, partition int, c *Checkpoint) (err error) {
	if len(c.Usage) > 0 {
		c.Format = usageFormat
	}
	c.Revision, err = w.put(ctx, s.CheckpointSubject(partition), c, c.Revision)
	return err
}

// CheckOwner fails if another worker has claimed the partition, or the bucket is not the one that this owner read.
func (s Store) CheckOwner(ctx context.Context, partition int, revision uint64) error {
	return s.checkRevision(ctx, partition, revision, revision)
}

// CheckBucket fails if the bucket has been emptied since the checkpoint had this revision. A finished review would then
// have no record and look new, so a late verdict would open it again.
func (s Store) CheckBucket(ctx context.Context, partition int, revision uint64) error {
	return s.checkRevision(ctx, partition, revision, math.MaxUint64)
}

func (s Store) checkRevision(ctx context.Context, partition int, least, most uint64) error {
	entry, err := s.Bucket.Last(ctx, s.CheckpointSubject(partition))
	if err == nil && (entry.Sequence < least || entry.Sequence > most) {
		err = errTaken
	}
	if err != nil {
		return fmt.Errorf("the checkpoint of partition %d: %w", partition, err)
	}
	return nil
}
