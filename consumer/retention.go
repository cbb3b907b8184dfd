package consumer

import (
	"context"
	"errors"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Retention removes finished reviews. The zero value removes nothing.
//
// Reviews go in families: attempts that supersede one another, and a batch with
// its reviews. A family goes whole, once all of it is finished and nothing
// about it has been stored for After. Its ids are then free to be used again.
type Retention struct {
	After time.Duration
	// Needed returns the lowest sequence of the decisions or the notices that is
	// yet to be delivered. What is below it may go. If it is nil, all may.
	Needed func(ctx context.Context, stream string) (uint64, error)
}

// errHeld means that an audit or a backup is reading.
var errHeld = errors.New("an audit or a backup is reading the log")

// sweeping is the loop's side of retention. The sweeper reads and deletes, and asks the loop for the rest.
type sweeping struct {
	calls chan func() error
	// watched are the families that the sweeper means to remove.
	watched map[member]*family
	// confirmed names the latest removal that a checkpoint has agreed to.
	confirmed string
}

// retain sweeps until ctx ends. A sweep reads the whole partition, so there are few in a review's life.
func (p *partition) retain(ctx context.Context) error {
	const sweepsInLife, soon, leastKeys = 20, time.Minute, 200_000
	after, log := p.worker.config.Retention.After, p.worker.config.Logger.With("partition", p.number)
	if after <= 0 {
		return nil
	}
	every, limit := max(after/sweepsInLife, 50*time.Millisecond), leastKeys
	for wait := min(every, soon); retry.Sleep(ctx, wait) == nil; {
		s := &sweep{partition: p, cutoff: time.Now().Add(-after), limit: limit, families: map[member]*family{}}
		err := s.run(ctx)
		if err == nil && !s.full && !s.behind {
			err = s.sweepOrphans(ctx)
		}
		if s.removed > 0 {
			log.Info("retention removed finished reviews", "reviews", s.removed, "before", s.cutoff)
		}
		switch wait = min(every, soon); {
		case ctx.Err() != nil:
		case errors.Is(err, errHeld):
			log.Debug("retention waits", "reason", err)
		case err != nil:
			log.Warn("retention failed, and will try again", "error", err)
		case s.full && s.removed == 0:
			limit *= 2 // one family is larger than the limit
		case !s.full && !s.behind:
			wait, limit = every, leastKeys
		}
	}
	return nil
}

// inLoop runs work between two inputs. If it fails, the partition starts again from its checkpoint.
func (p *partition) inLoop(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	select {
	case p.sweeping.calls <- func() error { err := work(); done <- err; return err }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// guardFamilies saves the watched families that the inputs name. For one that is
// already on its way out it waits, so that the input finds none of it.
func (p *partition) guardFamilies(ctx context.Context, inputs []*aggregate.Input) error {
	if p.sweeping.watched == nil {
		return nil
	}
	for _, in := range inputs {
		for _, m := range membersOf(in) {
			f := p.sweeping.watched[m]
			if f == nil {
				continue
			}
			if f.kept.Store(true); f.gone == nil {
				continue
			}
			select {
			case <-f.gone:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}

// confirm runs in the loop. The checkpoint's compare-and-set proves that no other
// worker has read past it, and tells any later one to finish the removal first.
func (p *partition) confirm(ctx context.Context, run string, families []*family, gone chan struct{}) error {
	p.sweeping.confirmed = run
	p.commits.touch()
	if err := p.drain(ctx); err != nil {
		return err
	}
	for _, f := range families {
		f.gone = gone
		for _, m := range f.members {
			if m.batch {
				p.ledger.ForgetBatch(m.Key)
				delete(p.batches, m.Key)
			} else if s := p.slots[m.Key]; s != nil {
				p.unload(s)
			}
		}
	}
	return nil
}
