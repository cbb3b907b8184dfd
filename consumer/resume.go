package consumer

import (
	"context"
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// resume takes the partition over from its checkpoint. With none, as when the
// bucket was lost, it starts from the beginning of the log.
func (p *partition) resume(ctx context.Context) error {
	// Claim the partition by rewriting its checkpoint unchanged. The new revision makes the previous owner's next commit fail.
	from, err := p.Checkpoint(ctx, p.number)
	if err != nil {
		return err
	}
	if err := p.PutCheckpoint(ctx, p.writer, p.number, &from); err != nil {
		return fmt.Errorf("claim partition %d: %w", p.number, err)
	}
	if err := p.FinishRemovals(ctx, p.number, from); err != nil {
		return err
	}
	if err := p.loadTombstones(ctx, from); err != nil {
		return err
	}
	p.commits = commits{stored: from, floor: from.Floor, done: make(chan *commit, 1)}
	p.removal = from.Removal
	p.position = from.Position
	p.ledger.RestoreUsage(from.Usage)
	p.lag = 1 // assume a backlog until the first chunk gives the real lag
	if from.Rulebook != 0 {
		rulebook, err := p.Input(ctx, from.Rulebook)
		if err == nil {
			_, err = p.ledger.Apply(rulebook)
		}
		if err != nil {
			return err
		}
	}
	if err := p.findUnfinished(ctx, from.Floor); err != nil {
		return err
	}
	p.worker.report(p.number, progress{running: true, open: len(p.timers)})
	return nil
}

// findUnfinished sets the timers. The reviews themselves are loaded when an event needs them.
//
// It reads at least as far as this owner's claim, which proves that the replica is not stale. It then reads on to the end,
// because the previous owner may have rewritten a record after the claim, which moves that record to a later revision.
func (p *partition) findUnfinished(ctx context.Context, floor uint64) error {
	own := p.CheckpointSubject(p.number)
	claimed := false
	for read, err := range p.Bucket.Follow(ctx, p.BucketSubject(p.number, ">"), floor) {
		if err != nil {
			return err
		}
		for _, entry := range read.Entries {
			if entry.Subject == own {
				claimed = entry.Sequence >= p.commits.stored.Revision
				continue
			}
			if err := p.noteRecord(ctx, entry); err != nil {
				return err
			}
		}
		if claimed && read.Pending == 0 {
			return nil
		}
		// If the claim has been purged from the bucket, this loop would wait for ever. So check that it is still there.
		if read.Idle && !claimed {
			if err := p.CheckOwner(ctx, p.number, p.commits.stored.Revision); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (p *partition) noteRecord(ctx context.Context, entry logreader.Entry) error {
	if p.IsBatchSubject(entry.Subject) {
		r, err := store.ReadBatchRecord(entry)
		if err != nil || r.State.Progress.Trigger != "" {
			return err
		}
		return p.restoreBatch(ctx, r)
	}
	r, err := store.ReadRecord(entry)
	if p.ledger.Tombstone(r.Summary.Key) != nil {
		return p.PurgeRecords(ctx, r.Summary.Key)
	}
	if err == nil && r.Summary.Phase != aggregate.Finished {
		s := p.slot(r.Summary.Key)
		s.revision = r.Revision
		p.timers.set(s, r.Summary.Timer, time.Time{})
	}
	return err
}
