package consumer

import (
	"context"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/retention"
	"github.com/gavel/gavel/consumer/internal/store"
)

const (
	maintenanceInterval = 2 * time.Second
	// floorSlack is roughly how many bucket revisions the checkpoint's Floor may lag behind. A new owner reads the bucket from Floor onwards.
	floorSlack = 100_000
)

// maintain does the work that no event triggers. It may run only between commits.
func (p *partition) maintain(ctx context.Context) error {
	p.commits.release()
	if err := p.raiseFloor(ctx); err != nil {
		return err
	}
	if !p.commits.first.IsZero() {
		return nil
	}
	// An idle owner would not otherwise notice that the bucket was lost.
	p.commits.inFlight = true
	done := p.commits.done
	unchanged := &commit{Commit: store.Commit{Checkpoint: p.commits.stored}}
	return p.writer.Then(ctx, func(ctx context.Context) error {
		err := p.CheckOwner(ctx, p.number, unchanged.Checkpoint.Revision)
		if err == nil {
			done <- unchanged
		}
		return err
	})
}

// raiseFloor moves up the revision from which a new owner reads the bucket, so that restarts stay quick as the history grows. The
// floor cannot pass the oldest record of an unfinished review, so a long-open review's record is rewritten to give it a new revision.
func (p *partition) raiseFloor(ctx context.Context) error {
	latest := p.commits.stored.Revision
	reach := uint64(floorSlack + 4*p.Partitions*len(p.timers))
	floor := latest
	var old []aggregate.Key
	for _, s := range p.timers {
		if s.revision == 0 || s.batch {
			continue
		}
		floor = min(floor, s.revision)
		if s.revision+reach < latest && len(old) < store.WritesAtOnce {
			old = append(old, s.key)
		}
	}
	for _, s := range p.batches {
		if s.revision == 0 {
			continue
		}
		floor = min(floor, s.revision)
		if s.revision+reach < latest {
			s.dirty = true
			p.commits.touch()
		}
	}
	// If the floor has risen far, ask for a commit. After a burst there may be no further event to cause one.
	p.commits.floor = floor
	if floor > p.commits.stored.Floor+floorSlack/10 {
		p.commits.touch()
	}
	if err := p.load(ctx, old); err != nil {
		return err
	}
	for _, key := range old {
		if review := p.ledger.Review(key); review != nil {
			p.changed(review)
			p.commits.touch()
		}
	}
	return nil
}

// Progress implements retention.Owner.
func (p *partition) Progress() retention.Progress {
	return retention.Progress{Applied: p.position, Committed: p.commits.stored.Position, LogTime: p.logTime, Lag: p.lag, Pipelines: p.ledger.Rulebook().Pipelines}
}

// Confirm implements retention.Owner.
func (p *partition) Confirm(ctx context.Context, removal string, members []retention.Member) error {
	p.removal = removal
	p.commits.touch()
	if err := p.drain(ctx); err != nil {
		return err
	}
	for _, m := range members {
		if m.Batch {
			p.ledger.ForgetBatch(m.Key)
			delete(p.batches, m.Key)
		} else if s := p.slots[m.Key]; s != nil {
			p.unload(s)
		}
	}
	return nil
}
