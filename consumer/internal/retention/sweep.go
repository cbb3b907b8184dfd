package retention

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/retry"
)

// sweep is one round of retention in one partition. It runs in the Sweeper's goroutine, and touches the partition's
// state only through InLoop.
type sweep struct {
	*Sweeper
	kept periods
	// Nothing that was stored at or after cutoff is removed, whatever its pipeline.
	now, cutoff time.Time
	// neededDecision and neededNotice are the lowest sequences that a publisher has yet to deliver.
	neededDecision, neededNotice uint64
	// limit bounds the memory. A sweep that reaches it is full, and leaves the rest to the next sweep.
	limit int
	full  bool
	// behind says that some work had to wait, so the next sweep should come soon.
	behind bool
	// read is the log sequence up to which the sweep has looked for entries that name its groups.
	read uint64
	// committed is the position of the owner's checkpoint when the sweep began. No later entry may be removed.
	committed uint64

	all     []*group
	groups  map[Member]*group
	removed int
}

func (s *sweep) run(ctx context.Context) error {
	progress, err := s.progress(ctx)
	// Wait while the owner is still reading entries older than the cutoff, as it does after the bucket was lost.
	s.behind = progress.Lag > 0 && progress.LogTime.Before(s.cutoff)
	if err != nil || s.behind {
		return err
	}
	s.committed = progress.Committed
	if err := s.askPublishers(ctx); err != nil {
		return err
	}
	if err := s.removeOverLimit(ctx); err != nil {
		return err
	}
	s.read, err = s.gather(ctx)
	if err == nil {
		err = s.gatherNotices(ctx)
	}
	s.all = slices.DeleteFunc(s.all, (*group).stays)
	if err != nil || len(s.all) == 0 {
		return err
	}
	defer s.unwatch(ctx)
	if err := s.watch(ctx); err != nil {
		return err
	}
	return s.removeInSteps(ctx, s.all)
}

func (s *sweep) removeInSteps(ctx context.Context, groups []*group) error {
	if err := s.CheckDeletable(ctx); err != nil {
		return err
	}
	// An input for a group that is being removed blocks the whole partition, so remove only a little at a time.
	const stepEntries = 500
	var start, size int
	for i, g := range groups {
		size += len(g.Log) + len(g.Notices)
		if size < stepEntries && i < len(groups)-1 {
			continue
		}
		if err := s.remove(ctx, groups[start:i+1]); err != nil {
			return err
		}
		start = i + 1
		size = 0
	}
	return nil
}

// stays reports whether a group must be left out of the removal: it is kept, or it is empty because it was merged into another.
func (g *group) stays() bool { return g.kept.Load() || len(g.Log)+len(g.Notices) == 0 }

// askPublishers moves the cutoff back to the oldest output that is still needed.
func (s *sweep) askPublishers(ctx context.Context) (err error) {
	s.neededDecision, err = s.askAbout(ctx, s.Decisions)
	if err == nil {
		s.neededNotice, err = s.askAbout(ctx, s.Notices)
	}
	return err
}

func (s *sweep) askAbout(ctx context.Context, stream *logreader.Stream) (needed uint64, err error) {
	if s.Needed == nil {
		return math.MaxUint64, nil
	}
	needed, err = s.Needed(ctx, stream.Name())
	if err != nil {
		return 0, err
	}
	entry, err := stream.Get(ctx, needed)
	if err == nil && entry.Time.Before(s.cutoff) {
		s.cutoff = entry.Time
		if s.Partition == 0 {
			s.Logger.Warn("retention waits for a publisher; see `gavel publishers`", "stream", stream.Name(), "since", entry.Time)
		}
	}
	return needed, logreader.IgnoreNotFound(err)
}

// watch makes Guard protect the groups from now on. It then checks the entries that the loop has applied since gather read the log.
func (s *sweep) watch(ctx context.Context) error {
	var position uint64
	err := s.InLoop(ctx, func(owner Owner) error {
		s.watched = s.groups
		position = owner.Progress().Applied
		return nil
	})
	if err != nil {
		return err
	}
	return s.keepThrough(ctx, position)
}

// keepThrough reads on in the log up to end, and marks as kept each group that an entry names.
func (s *sweep) keepThrough(ctx context.Context, end uint64) error {
	for entry, err := range s.Log.Through(ctx, s.LogFilter(s.Partition), s.read+1, end) {
		if err != nil {
			return err
		}
		s.keep(s.Parse(entry, s.Partition))
	}
	s.read = max(s.read, end)
	return nil
}

func (s *sweep) unwatch(ctx context.Context) {
	_ = s.InLoop(ctx, func(Owner) error {
		s.watched = nil
		return nil
	})
}

// remove deletes the groups, except those that turn out to be still needed.
func (s *sweep) remove(ctx context.Context, groups []*group) error {
	if err := errors.Join(s.examine(ctx, groups), s.CheckHold(ctx)); err != nil {
		return err
	}
	groups = slices.DeleteFunc(slices.Clone(groups), (*group).stays)
	if len(groups) == 0 {
		return nil
	}
	r := &store.Removal{Run: rand.Text()}
	var members []Member
	for _, g := range groups {
		r.Add(g.Places)
		members = append(members, g.members...)
	}
	// An audit or backup blocks deletions and then looks for announced removals. The sweep does the reverse, so at least one notices the other.
	err := s.announce(ctx, r)
	if err == nil {
		err = s.CheckHold(ctx)
	}
	gone := make(chan struct{})
	confirmed := false
	if err == nil {
		if err := s.InLoop(ctx, func(owner Owner) error {
			if slices.ContainsFunc(groups, (*group).stays) {
				return nil
			}
			confirmed = true
			for _, g := range groups {
				g.gone = gone
			}
			return owner.Confirm(ctx, r.Run, members)
		}); err != nil {
			return err // the checkpoint tells the next owner whether to finish it
		}
	}
	if !confirmed {
		s.behind = true
		return errors.Join(err, s.Withdraw(ctx, r))
	}
	// A confirmed removal cannot be taken back, so it is tried until it is done.
	err = retry.Do(ctx, retry.Every(time.Second), func() error { return s.Finish(ctx, r) }, backoff.WithNotify(func(err error, _ time.Duration) {
		s.Logger.Warn("retention cannot finish a removal, and tries again", "error", err)
	}))
	if err != nil {
		return err
	}
	close(gone)
	if s.rescuer != nil {
		s.rescuer.refillReserve(ctx)
	}
	s.removed += len(r.Decisions)
	return nil
}
