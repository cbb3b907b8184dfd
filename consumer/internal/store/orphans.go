package store

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/denial"
)

// An orphan is a record of a review that retention has removed.
//
// The server does not write down that it has dropped a replaced value. After it is killed it works that out again
// from the values that are left, so where the last one was purged, an earlier one comes back.

// Orphaned reports whether the log has none of a record's entries but settings, which reviews share.
func (s Store) Orphaned(ctx context.Context, sequences []uint64) (bool, error) {
	for _, sequence := range slices.Backward(sequences) {
		entry, err := s.Log.Get(ctx, sequence)
		if IgnoreNotFound(err) != nil || err == nil && !aggregate.Read(aggregate.Entry(entry)).IsRulebook() {
			return false, err
		}
	}
	return len(sequences) > 0, nil
}

// PurgeOrphan purges a record if it is one. A later value under the same key stays.
func (s Store) PurgeOrphan(ctx context.Context, r RecordRef, sequences []uint64) (purged bool, err error) {
	denials := denial.Watch(s.JS.Conn())
	if orphan, err := s.Orphaned(ctx, sequences); !orphan {
		return false, err
	}
	bucket, err := s.JS.Stream(ctx, s.BucketStream())
	if err == nil {
		err = r.purge(ctx, bucket)
	}
	if err != nil {
		return false, Explain("remove a record from the bucket", denials.Explain(err))
	}
	return true, nil
}

func (r RecordRef) purge(ctx context.Context, bucket jetstream.Stream) error {
	return bucket.Purge(ctx, jetstream.WithPurgeSubject(r.Subject), jetstream.WithPurgeSequence(r.Revision+1))
}
