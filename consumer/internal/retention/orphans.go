package retention

import (
	"context"
	"math"
	"strings"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// sweepOrphans purges old records whose log entries are gone. It runs after a sweep, when few old records are left to check.
func (s *sweep) sweepOrphans(ctx context.Context) error {
	const atOnce = 1024
	var old []logreader.Entry
	for entry, err := range s.Bucket.Scan(ctx, s.BucketSubject(s.Partition, ">"), 1, math.MaxUint64) {
		if err != nil {
			return err
		}
		if !entry.Time.Before(s.cutoff) {
			break
		}
		if pipeline := strings.Split(entry.Subject, ".")[3]; !s.expired(pipeline, entry.Time) {
			continue
		}
		old = append(old, entry)
		if len(old) < atOnce {
			continue
		}
		if err := store.DoAll(ctx, old, s.purgeIfOrphan); err != nil {
			return err
		}
		old = nil
	}
	return store.DoAll(ctx, old, s.purgeIfOrphan)
}

func (s *sweep) purgeIfOrphan(ctx context.Context, entry logreader.Entry) (err error) {
	var sequences []uint64
	if s.IsBatchSubject(entry.Subject) {
		var r store.BatchRecord
		r, err = store.ReadBatchRecord(entry)
		sequences = r.State.Sequences
	} else if entry.Subject != s.CheckpointSubject(s.Partition) {
		var r store.Record
		r, err = store.ReadRecord(entry)
		sequences = r.Sequences(math.MaxUint64)
	}
	if err == nil {
		_, err = s.PurgeOrphan(ctx, store.RecordRef{Subject: entry.Subject, Revision: entry.Sequence}, sequences)
	}
	return err
}
