package consumer

import (
	"context"
	"errors"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/lists"
)

// This file has the part of an erasure that runs in the partition's loop. The eraser does the rest.

// errNoRoomToErase means that the server refused the tombstone. Nothing has changed, so the partition can go on.
var errNoRoomToErase = errors.New("the store is too full for the tombstone, so nothing was erased; raise the limit of the log, the account or the server a little, and ask again")

// loadTombstones tells the ledger of every erasure. Call it after claiming the checkpoint, or it could miss one that the previous owner confirms.
func (p *partition) loadTombstones(ctx context.Context, from store.Checkpoint) error {
	tombstones, read, err := p.Tombstones(ctx, p.number, 0)
	if err != nil {
		return err
	}
	for _, t := range tombstones {
		p.ledger.Erase(t)
	}
	// An owner completes one erasure before it starts the next, so only the last can be incomplete.
	// But with no checkpoint the streams may be from a backup, and then any can be.
	if from.Position != 0 {
		tombstones = tombstones[max(len(tombstones)-1, 0):]
	}
	p.eraser = &eraser{p: p, read: read, inherited: tombstones}
	return nil
}

// writeTombstone starts an erasure, or returns the tombstone that the review already has. It commits again after writing the
// tombstone. If that commit succeeds, no other worker took over the partition in between, so none can have missed the tombstone.
func (p *partition) writeTombstone(ctx context.Context, key aggregate.Key, request events.Erasure) (*aggregate.Tombstone, error) {
	if t := p.ledger.Tombstone(key); t != nil {
		return t, nil
	}
	if p.ledger.Rulebook().RulesVersion() < 2 {
		return nil, events.Invalid.Errorf("a worker of an earlier release is running, and it would not honour a tombstone; finish the upgrade, then erase")
	}
	p.commits.touch()
	if err := p.drain(ctx); err != nil {
		return nil, err
	}
	t, err := p.draftTombstone(ctx, key, request)
	if err != nil {
		return nil, err
	}
	_, err = p.WithRoom(ctx, func() error { return p.PutTombstone(ctx, t) })
	if jsapi.IsFull(err) {
		return nil, errNoRoomToErase
	}
	if err != nil {
		return nil, err
	}
	for _, b := range p.ledger.Erase(t) {
		p.batchChanged(b)
	}
	for _, key := range t.Keys() {
		s := p.slot(key)
		p.timers.set(s, aggregate.Timer{}, p.logTime)
		s.loaded = true
		p.unload(s)
	}
	p.commits.touch()
	return t, p.drain(ctx)
}

// draftTombstone builds a tombstone from the stored records, so commit everything that has been applied before calling it.
func (p *partition) draftTombstone(ctx context.Context, key aggregate.Key, request events.Erasure) (*aggregate.Tombstone, error) {
	attempts, err := p.Attempts(ctx, key, func(key aggregate.Key) bool { return p.ledger.Tombstone(key) != nil })
	if err != nil {
		return nil, err
	}
	ids := lists.Map(attempts, func(s aggregate.Summary) string { return s.Review })
	if len(ids) > 1 && !request.AllAttempts {
		return nil, events.Invalid.Errorf("the review has %s (%s), and attempts hold parts of each other, so they can only be erased together; agree to that with --all-attempts, or attempts=all over HTTP",
			wording.Count(len(ids)-1, "other attempt"), wording.Clip(strings.Join(ids[1:], ", "), 500))
	}
	inBatches := lists.Map(attempts, func(s aggregate.Summary) *aggregate.Input { return &aggregate.Input{Key: s.Key, Batch: s.Batch} })
	if err := p.loadBatches(ctx, inBatches); err != nil {
		return nil, err
	}
	t := &aggregate.Tombstone{
		Pipeline: key.Pipeline, Reviews: ids, By: request.By, Reason: request.Reason,
		Through: p.position, Batches: p.ledger.BatchesAfterErasing(attempts),
	}
	if p.ledger.HasUsage(key.Pipeline) {
		if err := p.load(ctx, t.Keys()); err != nil {
			return nil, err
		}
		t.Usage = p.ledger.UsageOfErased(t)
	}
	decisions, err := p.DecisionsOf(ctx, t.Keys())
	if err != nil {
		return nil, err
	}
	t.Decisions = len(decisions)
	now, err := p.Now(ctx)
	t.At = now.UTC()
	return t, err
}

// discardErased deletes a log entry that arrived for an erased review, because a resent event would bring the content
// back. The deletion is queued ahead of the next commit, so the checkpoint cannot move past an entry that is still there.
func (p *partition) discardErased(ctx context.Context, in *aggregate.Input) error {
	if p.ledger.Tombstone(in.Key) == nil {
		return nil
	}
	sequence := in.Sequence // The queued job must not keep the whole input in memory.
	return p.writer.Then(ctx, func(ctx context.Context) error { return p.Overwrite(ctx, p.Log, sequence) })
}
