// Package retention removes finished reviews from one partition, while its owner goes on working.
//
// A Sweeper reads and deletes in a goroutine of its own. For whatever must happen between two inputs, it
// sends a function on Calls, which the owner's loop must run. The loop must also call Guard before it applies inputs.
package retention

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/parallel"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Owner is what a function sent on Sweeper.Calls may ask of the partition's loop.
type Owner interface {
	Progress() Progress
	// Confirm stores a checkpoint that names the removal, and then drops the members from memory. The compare-and-set
	// proves that no other worker has taken over the partition. The name tells any later owner to finish the removal.
	Confirm(ctx context.Context, removal string, members []Member) error
}

// Progress is how far the owner has come in the log.
type Progress struct {
	Applied, Committed uint64
	// LogTime is when the last applied entry was stored, and Lag is how many entries follow it.
	LogTime time.Time
	Lag     uint64
	// Pipelines are the settings in force at Applied.
	Pipelines map[string]aggregate.Pipeline
}

// Sweeper is retention for one partition. Set the exported fields, then call Run or Rescue once.
type Sweeper struct {
	store.Store
	Partition int
	// After and Needed are the same as in consumer.Retention.
	After  time.Duration
	Needed func(ctx context.Context, stream string) (uint64, error)
	Logger *slog.Logger
	// Calls must be unbuffered. If a call fails, the owner must start again from its checkpoint.
	Calls chan func(Owner) error
	// Deleting is locked during each sweep. Anything else that deletes from the partition must lock it too.
	Deleting sync.Mutex

	// watched has the groups that a sweep means to remove. Only the owner's loop touches it.
	watched map[Member]*group
	// rescuer takes the place of the loop during Rescue.
	rescuer *rescuer
}

// usualLimit is how many reviews a sweep may hold in memory, unless one group needs more.
const usualLimit = 200_000

// Run sweeps until ctx ends. It fails only if the store is full. The owner must then stop, and call Rescue.
func (w *Sweeper) Run(ctx context.Context) error {
	// A pipeline's retention may be set or changed at any time, so a long wait is made in steps.
	const step = time.Second
	limit := usualLimit
	// longest caps the wait for the next sweep. It is short at the start, and after a sweep that left work undone.
	const soon = time.Minute
	longest := soon
	last := time.Now()
	for ctx.Err() == nil {
		kept, err := w.periods(ctx)
		if err != nil {
			return nil //nolint:nilerr // periods fails only when ctx ends
		}
		wait := step
		if kept.shortest() > 0 {
			wait = min(kept.interval(), longest) - time.Since(last)
		}
		if wait > 0 {
			_ = retry.Sleep(ctx, min(wait, step)) // fails only when ctx ends
			continue
		}
		s, err := w.sweepOnce(ctx, limit)
		if err == nil && !s.full && !s.behind {
			err = s.sweepOrphans(ctx)
		}
		last = time.Now()
		longest = soon
		switch {
		case ctx.Err() != nil:
		case jsapi.IsFull(err):
			return err
		case errors.Is(err, store.ErrHeld):
			w.Logger.Debug("retention waits", "reason", err)
		case err != nil:
			w.Logger.Warn("retention failed, and will try again", "error", err)
		case s.full && s.removed == 0:
			limit *= 2 // one group is larger than the limit
		case !s.full && !s.behind:
			longest = kept.interval()
			limit = usualLimit
		}
	}
	return nil
}

func (w *Sweeper) sweepOnce(ctx context.Context, limit int) (*sweep, error) {
	w.Deleting.Lock()
	defer w.Deleting.Unlock()
	s := &sweep{Sweeper: w, limit: limit, groups: map[Member]*group{}}
	// Use the settings at the end of the log. An owner that is catching up may still have a period that has since been made longer.
	kept, err := w.latestPeriods(ctx)
	if err != nil || kept.shortest() == 0 {
		return s, err
	}
	s.kept = kept
	// Ages are measured on the server's clock. A worker whose own is ahead would remove reviews too early.
	s.now, err = w.Now(ctx)
	if err != nil {
		return s, err
	}
	s.cutoff = s.now.Add(-kept.shortest())
	err = s.run(ctx)
	if s.removed > 0 {
		w.Logger.Info("retention removed finished reviews", "reviews", s.removed, "before", s.cutoff)
	}
	return s, err
}

// InLoop has the owner run work between two inputs, and waits for it.
func (w *Sweeper) InLoop(ctx context.Context, work func(Owner) error) error {
	if w.rescuer != nil {
		return work(w.rescuer)
	}
	done := make(chan error, 1)
	call := func(owner Owner) error {
		err := work(owner)
		done <- err
		return err
	}
	if err := parallel.Send(ctx, w.Calls, call); err != nil {
		return err
	}
	return <-done
}

// progress asks the owner how far it has come.
func (w *Sweeper) progress(ctx context.Context) (progress Progress, err error) {
	err = w.InLoop(ctx, func(owner Owner) error {
		progress = owner.Progress()
		return nil
	})
	return progress, err
}

// Guard stops the current sweep from removing the reviews that the inputs name. If their removal has already begun, it
// waits until that is done, so that the inputs never see a half-removed review.
func (w *Sweeper) Guard(ctx context.Context, inputs []*aggregate.Input) error {
	if w.watched == nil {
		return nil
	}
	for _, in := range inputs {
		for _, m := range membersOf(in) {
			g := w.watched[m]
			if g == nil {
				continue
			}
			g.kept.Store(true)
			if g.gone == nil {
				continue
			}
			if _, err := parallel.Receive(ctx, g.gone); err != nil {
				return err
			}
		}
	}
	return nil
}
