package store

import (
	"context"
	"errors"
	"math"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/logreader"
)

// ErrHeld means that nothing may be deleted for now.
var ErrHeld = errors.New("an audit or a backup is reading the log")

// CheckHold returns ErrHeld while an audit or a backup is reading the log and has blocked deletions.
func (s Store) CheckHold(ctx context.Context) error {
	held, err := s.Log.Held(ctx)
	if held {
		return ErrHeld
	}
	return err
}

// CheckDeletable fails if a stream's settings or the credential forbid deleting, so that no removal starts that could not be finished.
func (s Store) CheckDeletable(ctx context.Context) error {
	for _, stream := range []*logreader.Stream{s.Log, s.Decisions, s.Notices, s.Bucket} {
		err := s.manage(ctx, stream, "delete from the stream "+stream.Name(), func(found jetstream.Stream) error {
			config := found.CachedInfo().Config
			switch {
			case stream == s.Bucket && !config.DenyPurge:
				return found.Purge(ctx, jetstream.WithPurgeSubject(s.BucketSubject(s.Partitions+1, "none")))
			case stream != s.Bucket && !config.DenyDelete:
				return found.DeleteMsg(ctx, math.MaxInt64)
			}
			return errors.New("it forbids deleting, which retention and erasure need")
		})
		// The message does not exist, so ErrMsgDeleteUnsuccessful means that the server allowed the call.
		if err != nil && !errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
			return err
		}
	}
	return nil
}

// delete deletes many messages at once. It is no error if one is already gone.
func (s Store) delete(ctx context.Context, stream *logreader.Stream, sequences ...uint64) error {
	if len(sequences) == 0 {
		return nil
	}
	return s.manage(ctx, stream, "delete from the stream "+stream.Name(), func(found jetstream.Stream) error {
		return DoAll(ctx, sequences, func(ctx context.Context, sequence uint64) error {
			return unlessGone(ctx, stream, sequence, found.DeleteMsg(ctx, sequence))
		})
	})
}

// Overwrite deletes messages, and has the server overwrite them in its files.
// The server rewrites a file of several megabytes for each, so they go one at a time.
func (s Store) Overwrite(ctx context.Context, stream *logreader.Stream, sequences ...uint64) error {
	return s.manage(ctx, stream, "delete from the stream "+stream.Name(), func(found jetstream.Stream) error {
		for _, sequence := range sequences {
			if err := unlessGone(ctx, stream, sequence, found.SecureDeleteMsg(ctx, sequence)); err != nil {
				return err
			}
		}
		return nil
	})
}

// unlessGone returns the failure of a deletion, or nil if the message is gone all the same.
// It asks for the message, because the server has several errors for one that is already gone.
func unlessGone(ctx context.Context, stream *logreader.Stream, sequence uint64, failure error) error {
	if failure == nil {
		return nil
	}
	if _, err := stream.Get(ctx, sequence); errors.Is(err, logreader.ErrNotFound) {
		return nil
	}
	return failure
}

// purge removes values from the bucket.
func (s Store) purge(ctx context.Context, records ...RecordRef) error {
	return s.manage(ctx, s.Bucket, "remove a record from the bucket", func(bucket jetstream.Stream) error {
		return DoAll(ctx, records, func(ctx context.Context, r RecordRef) error {
			if r.Revision == 0 {
				return bucket.Purge(ctx, jetstream.WithPurgeSubject(r.Subject))
			}
			return bucket.Purge(ctx, jetstream.WithPurgeSubject(r.Subject), jetstream.WithPurgeSequence(r.Revision+1))
		})
	})
}
