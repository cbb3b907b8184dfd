package retention

import (
	"context"
	"time"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Rescue sweeps a partition whose loop has stopped because the store is full. Call it in place of Run.
//
// It applies no input, so it needs space only for the checkpoint and the removal's announcement, and frees that from
// the reserve. Senders may fill any freed space, so it writes nothing until it has found something to remove.
func (w *Sweeper) Rescue(ctx context.Context) error {
	if kept, err := w.latestPeriods(ctx); err != nil || kept.shortest() == 0 {
		return err
	}
	checkpoint, err := w.Checkpoint(ctx, w.Partition)
	if err != nil || checkpoint.Position == 0 {
		return err
	}
	writer, err := store.NewWriter(w.JS.Conn())
	if err != nil {
		return err
	}
	defer writer.Close()
	w.rescuer = &rescuer{Store: w.Store, partition: w.Partition, writer: writer, checkpoint: checkpoint}
	defer w.rescuer.refillReserve(ctx)
	unsettled, err := w.HasRemovals(ctx, w.Partition)
	if err == nil && unsettled {
		err = w.rescuer.claim(ctx)
	}
	if err != nil {
		return err
	}
	for limit := usualLimit; ; limit *= 2 {
		s, err := w.sweepOnce(ctx, limit)
		if err != nil || !s.full || s.removed > 0 {
			return err
		}
	}
}

// rescuer is the Owner of a partition that has no loop. It stays at the stored checkpoint.
type rescuer struct {
	store.Store
	partition  int
	writer     *store.Writer
	checkpoint store.Checkpoint
	claimed    bool
	// spent is how many of the reserve's messages it has deleted and must put back.
	spent int
}

func (r *rescuer) Progress() Progress {
	return Progress{Applied: r.checkpoint.Position, Committed: r.checkpoint.Position}
}

func (r *rescuer) Confirm(ctx context.Context, removal string, _ []Member) error {
	r.checkpoint.Removal = removal
	return r.putCheckpoint(ctx)
}

// claim takes the partition as any new owner does: it makes the last owner's next commit fail, and finishes or withdraws that owner's removals.
func (r *rescuer) claim(ctx context.Context) error {
	if r.claimed {
		return nil
	}
	if err := r.putCheckpoint(ctx); err != nil {
		return err
	}
	r.claimed = true
	return r.FinishRemovals(ctx, r.partition, r.checkpoint)
}

func (r *rescuer) putCheckpoint(ctx context.Context) error {
	return r.withRoom(ctx, func() error {
		next := r.checkpoint
		if err := r.PutCheckpoint(ctx, r.writer, r.partition, &next); err != nil {
			return err
		}
		r.checkpoint = next
		return nil
	})
}

func (r *rescuer) withRoom(ctx context.Context, write func() error) error {
	spent, err := r.WithRoom(ctx, write)
	r.spent += spent
	return err
}

// refillReserve puts back what was taken from the reserve, before senders fill the room that a removal has made.
func (r *rescuer) refillReserve(ctx context.Context) {
	_ = r.AddToReserve(ctx, r.spent) // KeepReserve adds what is still missing
	r.spent = 0
}

// announce writes a removal to the log. A rescue first claims the partition, and then reads the
// log to its end, because the last owner may have applied entries that its checkpoint does not show.
func (s *sweep) announce(ctx context.Context, r *store.Removal) error {
	write := func() error { return s.Announce(ctx, s.Partition, r) }
	if s.rescuer == nil {
		return write()
	}
	if err := s.rescuer.claim(ctx); err != nil {
		return err
	}
	end, err := s.Log.SequenceOfLast(ctx, s.LogFilter(s.Partition))
	if err == nil {
		err = s.keepThrough(ctx, end)
	}
	if err != nil {
		return err
	}
	return s.rescuer.withRoom(ctx, write)
}

// KeepReserve grows the reserve (space set aside for when the store is full) with the log, until ctx ends. If Sweeper.After
// is set, only partition 0 does this. Otherwise, every partition that has a pipeline with a retention period does.
func (w *Sweeper) KeepReserve(ctx context.Context) {
	if w.After > 0 && w.Partition != 0 {
		return
	}
	for ctx.Err() == nil {
		pause := time.Second
		if kept, err := w.periods(ctx); err == nil && kept.shortest() > 0 {
			pause = min(kept.interval(), pause)
			if err := w.FillReserve(ctx); err != nil && ctx.Err() == nil {
				w.Logger.Debug("the reserve for a full store was not filled", "error", err)
			}
		}
		_ = retry.Sleep(ctx, pause) // fails only when ctx ends
	}
}
