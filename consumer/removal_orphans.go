package consumer

import (
	"context"
	"math"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// An orphan is a record of a family that retention has removed.
//
// The server does not write down that it has dropped a replaced value. After it is killed it works that out again
// from the values that are left, so where the last one was purged, an earlier one comes back.

// orphaned reports whether the log has none of a record's entries but settings, which families share.
func (s store) orphaned(ctx context.Context, sequences []uint64) (bool, error) {
	for _, sequence := range slices.Backward(sequences) {
		entry, err := s.log.Get(ctx, sequence)
		if ignoreNotFound(err) != nil || err == nil && !aggregate.Read(aggregate.Entry(entry)).IsRulebook() {
			return false, err
		}
	}
	return len(sequences) > 0, nil
}

// purgeOrphan purges a record if it is one. A later value under the same key stays.
func (s store) purgeOrphan(ctx context.Context, r doomedRecord, sequences []uint64) (purged bool, err error) {
	denials := denial.Watch(s.js.Conn())
	if orphan, err := s.orphaned(ctx, sequences); !orphan {
		return false, err
	}
	bucket, err := s.js.Stream(ctx, s.bucketStream())
	if err == nil {
		err = r.purge(ctx, bucket)
	}
	if err != nil {
		return false, explain("remove a record from the bucket", denials.Explain(err))
	}
	return true, nil
}

func (r doomedRecord) purge(ctx context.Context, bucket jetstream.Stream) error {
	return bucket.Purge(ctx, jetstream.WithPurgeSubject(r.Subject), jetstream.WithPurgeSequence(r.Revision+1))
}

// dropOrphans puts "none" in place of the orphans among the records that the loop is loading.
func (p *partition) dropOrphans(ctx context.Context, records []record) error {
	purged, err := fetchAll(ctx, records, func(ctx context.Context, r record) (bool, error) {
		return p.purgeOrphan(ctx, doomedRecord{p.recordSubject(r.Summary.Key), r.revision}, r.sequences(math.MaxUint64))
	})
	for i := range records {
		if purged[i] {
			p.slots[records[i].Summary.Key].revision, records[i] = 0, record{}
		}
	}
	return err
}

// sweepOrphans looks at the records that have outlasted a sweep, which are few.
func (s *sweep) sweepOrphans(ctx context.Context) error {
	const atOnce = 1024
	var old []logreader.Entry
	purge := func() error {
		_, err := fetchAll(ctx, old, s.purgeEntry)
		old = nil
		return err
	}
	for entry, err := range s.bucket.Scan(ctx, s.bucketSubject(s.number, ">"), 1, math.MaxUint64) {
		if err != nil {
			return err
		}
		if !entry.Time.Before(s.cutoff) {
			break
		}
		if old = append(old, entry); len(old) < atOnce {
			continue
		}
		if err := purge(); err != nil {
			return err
		}
	}
	return purge()
}

func (s *sweep) purgeEntry(ctx context.Context, entry logreader.Entry) (purged bool, err error) {
	var sequences []uint64
	if s.isBatchSubject(entry.Subject) {
		var r batchRecord
		r, err = readBatchRecord(entry)
		sequences = r.State.Sequences
	} else if entry.Subject != s.checkpointSubject(s.number) {
		var r record
		r, err = readRecord(entry)
		sequences = r.sequences(math.MaxUint64)
	}
	if err != nil {
		return false, err
	}
	return s.purgeOrphan(ctx, doomedRecord{entry.Subject, entry.Sequence}, sequences)
}
