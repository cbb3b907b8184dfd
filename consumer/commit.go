package consumer

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// Records are written a moment after the outputs, so that a review that opens and closes between two commits costs one write.
// A partition commits once no input has come for commitWhenQuiet, or commitAtLatest after its first uncommitted change.
const (
	commitWhenQuiet = 50 * time.Millisecond
	commitAtLatest  = time.Second
	// Under a backlog, commit less often: most open reviews finish soon, and would otherwise be written twice.
	commitWhenBehind = 5 * time.Second
	// Once this many reviews are complete, their records are written early. See commitComplete.
	releaseAfter = 128
	// With retention on, a new owner commits as soon as it has applied this many inputs. See retentionNeedsCommit.
	firstCommitAfter = 16
	// An evicted open review keeps its list of log sequences (Record.Gaps) in memory if the list has at most this many bytes.
	maxCachedSequenceBytes = 64
)

// commits tracks what a partition has stored in the bucket, and what it has yet to store.
type commits struct {
	stored store.Checkpoint
	floor  uint64

	// dirty lists changed slots, and complete lists finished reviews that have heard every judge. Some may have been written since.
	dirty, complete []*slot

	// applied is how many inputs this owner has applied. covered is how many of them its last checkpoint includes.
	applied, covered int

	first, last time.Time // when the first and the latest uncommitted changes were made
	waiters     []waiter
	inFlight    bool
	done        chan *commit
}

// waiter is a reader who wants the bucket to reflect the log up to a position.
type waiter struct {
	position uint64
	msg      *nats.Msg
	since    time.Time
}

// commit is a store.Commit with the slot of each of its records.
type commit struct {
	store.Commit
	slots []*slot
}

// touch notes that there is something to commit.
func (c *commits) touch() {
	c.last = time.Now()
	if c.first.IsZero() {
		c.first = c.last
	}
}

func (c *commits) await(msg *nats.Msg) {
	position, _ := strconv.ParseUint(string(msg.Data), 10, 64)
	c.waiters = append(c.waiters, waiter{position, msg, time.Now()})
	c.release()
}

// release answers the waiters whose position is stored, and drops those that have given up.
func (c *commits) release() {
	c.waiters = slices.DeleteFunc(c.waiters, func(w waiter) bool {
		if w.position > c.stored.Position {
			return time.Since(w.since) > syncTimeout
		}
		_ = w.msg.Respond(nil) // if the reply is lost, the reader stops waiting after syncTimeout
		return true
	})
}

// commitIfDue starts a commit, or returns how long until one is due.
func (p *partition) commitIfDue(ctx context.Context) (time.Duration, error) {
	c := &p.commits
	if c.inFlight || c.first.IsZero() {
		return time.Hour, nil
	}
	wanted := slices.ContainsFunc(c.waiters, func(w waiter) bool { return w.position <= p.position })
	wait := min(time.Until(c.last.Add(commitWhenQuiet)), time.Until(c.first.Add(commitAtLatest)))
	if p.lag > 0 {
		wait = time.Until(c.first.Add(commitWhenBehind))
	}
	switch {
	case wait <= 0 || wanted || p.cache.beyond(commitNow) || p.retentionNeedsCommit():
		return time.Hour, p.commit(ctx)
	case len(c.complete) >= releaseAfter:
		return time.Hour, p.commitComplete(ctx)
	}
	return wait, nil
}

// retentionNeedsCommit reports whether retention is on and at least half of this owner's inputs are uncommitted. Retention
// removes only committed entries, so without an early commit one burst could fill the store and leave nothing to remove.
func (p *partition) retentionNeedsCommit() bool {
	return p.commits.applied >= max(firstCommitAfter, 2*p.commits.covered) && p.sweeper.On(p.ledger.Rulebook().Pipelines)
}

func (p *partition) commit(ctx context.Context) error {
	checkpoint := store.Checkpoint{
		Format: store.Format, Position: p.position, Rulebook: p.ledger.RulebookSequence(), Usage: p.ledger.Usage(),
		Floor: p.commits.floor, Removal: p.removal, Revision: p.commits.stored.Revision,
	}
	slots := p.commits.dirty
	p.commits.dirty = nil
	p.commits.first = time.Time{}
	p.commits.covered = p.commits.applied
	return p.startCommit(ctx, store.Commit{Checkpoint: checkpoint, Batches: p.changedBatches()}, slots)
}

// commitComplete writes only the reviews that expect no more events, and does not move the checkpoint. They can then
// leave memory early, which saves the garbage collector much work under a backlog.
func (p *partition) commitComplete(ctx context.Context) error {
	return p.startCommit(ctx, store.Commit{Checkpoint: p.commits.stored}, p.commits.complete)
}

func (p *partition) startCommit(ctx context.Context, base store.Commit, slots []*slot) error {
	c := &commit{Commit: base}
	for _, s := range slots {
		if !s.dirty {
			continue
		}
		s.dirty = false
		p.cache.spare = append(p.cache.spare, s)
		// Never replace a record with a shorter one. If a stale owner did, the next owner's checkpoint would be past verdicts that the record lacks.
		if r := store.NewRecord(p.ledger.Review(s.key)); len(r.Gaps) >= s.stored {
			r.Revision = s.revision
			c.slots = append(c.slots, s)
			c.Records = append(c.Records, r)
		}
	}
	p.commits.complete = nil
	p.commits.inFlight = true
	done := p.commits.done
	return p.writer.Then(ctx, func(ctx context.Context) error {
		if err := p.Commit(ctx, p.writer, p.number, &c.Commit); err != nil {
			return err
		}
		done <- c
		return nil
	})
}

func (p *partition) committed(c *commit) {
	for i, s := range c.slots {
		s.revision = c.Records[i].Revision
		s.stored = len(c.Records[i].Gaps)
		s.gaps = nil
		if s.place != 0 && s.stored <= maxCachedSequenceBytes {
			s.gaps = c.Records[i].Gaps
		}
	}
	p.commits.stored = c.Checkpoint
	p.commits.inFlight = false
	p.commits.release()
	p.batchesCommitted(c.Batches)
	p.evict()
}

// drain stores all that has been applied, so that the next owner repeats none of it.
func (p *partition) drain(ctx context.Context) error {
	for p.commits.inFlight || !p.commits.first.IsZero() {
		if !p.commits.inFlight {
			if err := p.commit(ctx); err != nil {
				return err
			}
		}
		c, err := parallel.Receive(ctx, p.commits.done)
		if err != nil {
			return err
		}
		p.committed(c)
	}
	return nil
}
