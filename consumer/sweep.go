package consumer

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/retry"
)

// sweep is one round of retention in one partition. It runs beside the loop,
// and touches the loop's state only through inLoop.
type sweep struct {
	*partition
	cutoff                       time.Time
	neededDecision, neededNotice uint64
	// limit bounds the memory. A sweep that is full leaves the rest to the next.
	limit        int
	full, behind bool

	all      []*family
	families map[member]*family
	removed  int
}

func (s *sweep) run(ctx context.Context) error {
	var committed uint64
	err := s.inLoop(ctx, func() error {
		// After a lost bucket, what has been committed says little until the log has been read again.
		committed, s.behind = s.commits.stored.Position, s.lag > 0 && s.logTime.Before(s.cutoff)
		return nil
	})
	if err != nil || s.behind {
		return err
	}
	if err := s.askPublishers(ctx); err != nil {
		return err
	}
	end, err := s.gather(ctx, committed)
	if err == nil {
		err = s.gatherNotices(ctx)
	}
	if s.all = slices.DeleteFunc(s.all, (*family).stays); err != nil || len(s.all) == 0 {
		return err
	}
	defer func() { _ = s.inLoop(ctx, func() error { s.sweeping.watched = nil; return nil }) }()
	if err := s.watch(ctx, end); err != nil {
		return err
	}
	if err := s.checkDeletable(ctx); err != nil {
		return err
	}
	// An input for a family that is being removed holds up its partition, so each step is short.
	const stepEntries = 500
	for start, size, i := 0, 0, 0; i < len(s.all); i++ {
		if size += len(s.all[i].Log) + len(s.all[i].Notices); size < stepEntries && i < len(s.all)-1 {
			continue
		}
		if err := s.remove(ctx, s.all[start:i+1]); err != nil {
			return err
		}
		start, size = i+1, 0
	}
	return nil
}

// stays also holds for a family that has been joined to another, and is empty.
func (f *family) stays() bool { return f.kept.Load() || len(f.Log)+len(f.Notices) == 0 }

// askPublishers moves the cutoff back to the oldest output that is still needed.
func (s *sweep) askPublishers(ctx context.Context) (err error) {
	s.neededDecision, s.neededNotice = math.MaxUint64, math.MaxUint64
	ask := s.worker.config.Retention.Needed
	if ask == nil {
		return nil
	}
	for stream, needed := range map[string]*uint64{s.ns.DecisionStream(): &s.neededDecision, s.ns.NoticeStream(): &s.neededNotice} {
		if *needed, err = ask(ctx, stream); err != nil {
			return err
		}
		entry, err := logreader.Open(s.js, stream).Get(ctx, *needed)
		if err == nil && entry.Time.Before(s.cutoff) {
			if s.cutoff = entry.Time; s.number == 0 {
				s.worker.config.Logger.Warn("retention waits for a publisher; see `gavel publishers`", "stream", stream, "since", entry.Time)
			}
		}
		if ignoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

// watch has the loop guard the families from now on, and reads what it has applied since end.
func (s *sweep) watch(ctx context.Context, end uint64) error {
	var position uint64
	err := s.inLoop(ctx, func() error {
		s.sweeping.watched, position = s.families, s.position
		return nil
	})
	if err != nil || position <= end {
		return err
	}
	for entry, err := range s.log.Through(ctx, s.logFilter(s.number), end+1, position) {
		if err != nil {
			return err
		}
		s.keep(s.parse(entry, s.number))
	}
	return nil
}

// remove takes out those of the families that may go.
func (s *sweep) remove(ctx context.Context, families []*family) error {
	if err := errors.Join(s.examine(ctx, families), s.checkHold(ctx)); err != nil {
		return err
	}
	if families = slices.DeleteFunc(slices.Clone(families), (*family).stays); len(families) == 0 {
		return nil
	}
	r := &removal{run: rand.Text()}
	for _, f := range families {
		r.add(f.remains)
	}
	// A reader takes its hold and then looks for a removal, so one of the two sees the other.
	err := s.announce(ctx, s.number, r)
	if err == nil {
		err = s.checkHold(ctx)
	}
	gone, confirmed := make(chan struct{}), false
	if err == nil {
		if err := s.inLoop(ctx, func() error {
			if confirmed = !slices.ContainsFunc(families, (*family).stays); !confirmed {
				return nil
			}
			return s.confirm(ctx, r.run, families, gone)
		}); err != nil {
			return err // the checkpoint tells the next owner whether to finish it
		}
	}
	if !confirmed {
		s.behind = true
		return errors.Join(err, s.withdraw(ctx, r))
	}
	// From here there is no way back.
	err = retry.Do(ctx, retry.Every(time.Second), func() error { return s.finish(ctx, r) }, backoff.WithNotify(func(err error, _ time.Duration) {
		s.worker.config.Logger.Warn("retention cannot finish a removal, and tries again", "partition", s.number, "error", err)
	}))
	if err != nil {
		return err
	}
	close(gone)
	s.removed += len(r.Decisions)
	return nil
}

func (s *sweep) checkHold(ctx context.Context) error {
	held, err := s.log.Held(ctx)
	if held {
		return errHeld
	}
	return err
}
