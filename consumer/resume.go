package consumer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// resume takes the partition over from its checkpoint. With none, as when the
// bucket was lost, it starts from the beginning of the log.
func (p *partition) resume(ctx context.Context) error {
	from, err := p.claim(ctx)
	if err == nil {
		err = p.finishRemovals(ctx, from)
	}
	if err != nil {
		return err
	}
	p.position, p.lag = from.Position, 1 // until the log says otherwise
	if from.Rulebook != 0 {
		inputs, err := p.inputs(ctx, []uint64{from.Rulebook})
		if err != nil {
			return err
		}
		if _, err := p.ledger.Apply(inputs[0]); err != nil {
			return err
		}
	}
	if err := p.findUnfinished(ctx, from.Floor); err != nil {
		return err
	}
	p.worker.report(p.number, progress{running: true, open: len(p.timers)})
	return nil
}

// claim writes the checkpoint again as it is, so that the last owner's next commit fails.
func (p *partition) claim(ctx context.Context) (checkpoint, error) {
	from, subject := checkpoint{Format: storeFormat}, p.checkpointSubject(p.number)
	entry, err := p.bucket.Last(ctx, subject)
	if err == nil {
		from, err = readCheckpoint(entry)
	}
	if err != nil && !errors.Is(err, logreader.ErrNotFound) {
		return from, err
	}
	p.commits = commits{stored: from, floor: from.Floor, done: make(chan *commit, 1)}
	write, err := p.writer.put(subject, from, entry.Sequence)
	if err == nil {
		p.commits.revision, err = write.wait(ctx)
	}
	if err != nil {
		return from, fmt.Errorf("claim partition %d: %w", p.number, err)
	}
	return from, nil
}

// findUnfinished sets the timers. The reviews themselves are loaded when an event needs them.
//
// Reading as far as the claim proves that the replica is not stale. It goes on to the end,
// because the last owner may yet have written a record again, which moves it beyond the claim.
func (p *partition) findUnfinished(ctx context.Context, floor uint64) error {
	own, claimed := p.checkpointSubject(p.number), false
	for read, err := range p.bucket.Follow(ctx, p.bucketSubject(p.number, ">"), floor) {
		if err != nil {
			return err
		}
		for _, entry := range read.Entries {
			if entry.Subject == own {
				claimed = entry.Sequence >= p.commits.revision
				continue
			}
			if err := p.noteRecord(ctx, entry); err != nil {
				return err
			}
		}
		if claimed && read.Pending == 0 {
			return nil
		}
		// A claim that has since been purged would never come.
		if read.Idle && !claimed {
			if err := p.checkOwner(ctx, p.number, p.commits.revision); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (p *partition) noteRecord(ctx context.Context, entry logreader.Entry) error {
	if p.isBatchSubject(entry.Subject) {
		r, err := readBatchRecord(entry)
		if err != nil || r.State.Progress.Trigger != "" {
			return err
		}
		return p.restoreBatch(ctx, r)
	}
	r, err := readRecord(entry)
	if err == nil && r.Summary.Phase != aggregate.Finished {
		s := p.slot(r.Summary.Key)
		s.revision = r.revision
		p.timers.set(s, r.Summary.Timer, time.Time{})
	}
	return err
}
