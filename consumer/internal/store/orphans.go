package store

import (
	"context"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// An orphan is a record of a review that retention has removed.
//
// The server does not write to disk that it has dropped a key's replaced value. After a crash, it works that out from
// the values that are left. So if the key's last value was purged, an earlier value can reappear.

// Orphaned reports whether a record's entries are all gone from the log, apart from the settings, which reviews share.
func (s Store) Orphaned(ctx context.Context, sequences []uint64) (bool, error) {
	for _, sequence := range slices.Backward(sequences) {
		entry, err := s.Log.Get(ctx, sequence)
		if logreader.IgnoreNotFound(err) != nil || err == nil && !aggregate.Read(aggregate.Entry(entry)).IsRulebook() {
			return false, err
		}
	}
	return len(sequences) > 0, nil
}

// PurgeOrphan purges a record if it is an orphan. A later value under the same key stays.
func (s Store) PurgeOrphan(ctx context.Context, r RecordRef, sequences []uint64) (purged bool, err error) {
	if orphan, err := s.Orphaned(ctx, sequences); !orphan {
		return false, err
	}
	err = s.purge(ctx, r)
	return err == nil, err
}
