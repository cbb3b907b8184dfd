package consumer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	// Up to this many keys are looked up singly, because one Bucket.Peek for all of them would be no faster.
	fewKeys = 4
	// If Bucket.Peek fails or times out, as it does when a permission denies it, it is not tried again for peekPause.
	peekTimeout = 2 * time.Second
	peekPause   = time.Minute
)

// lookUp returns each key's record, whose revision is 0 if there is none.
//
// Most reviews are new, and a round trip for each would cost as much as deciding it. So one bulk read (Bucket.Peek)
// first rules out the keys that have no record, and only the rest are looked up on the stream's leader.
func (p *partition) lookUp(ctx context.Context, keys []aggregate.Key) ([]store.Record, error) {
	isNew := p.provedNew(ctx, keys)
	doubtful := slices.DeleteFunc(slices.Clone(keys), func(key aggregate.Key) bool { return isNew[key] || p.slots[key].gaps != nil })
	found, err := store.FetchAll(ctx, doubtful, p.Record)
	if err == nil && slices.ContainsFunc(found, func(r store.Record) bool { return r.Revision == 0 }) {
		err = p.CheckBucket(ctx, p.number, p.commits.stored.Revision)
	}
	if err != nil {
		return nil, err
	}
	records := make([]store.Record, len(keys))
	for i, key := range keys {
		if s := p.slots[key]; s.gaps != nil {
			records[i] = store.Record{Summary: aggregate.Summary{Key: key}, Gaps: s.gaps, Revision: s.revision}
		} else if !isNew[key] {
			records[i] = found[0]
			found = found[1:]
		}
	}
	return records, nil
}

// provedNew returns keys that have no record. It may miss some, or all.
//
// A stale replica may answer Peek, and a wrong "no record" would reopen a finished review. So the same call also reads
// the checkpoint, and the answer is used only if it has this owner's latest one. That is enough, because a review
// leaves memory only after its record and then a checkpoint have been written.
func (p *partition) provedNew(ctx context.Context, keys []aggregate.Key) map[aggregate.Key]bool {
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key aggregate.Key) bool { return p.slots[key].revision != 0 })
	if len(unknown) <= fewKeys || time.Now().Before(p.cache.peekAfter) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, peekTimeout)
	defer cancel()
	isNew := make(map[aggregate.Key]bool, len(unknown))
	witness := p.CheckpointSubject(p.number)
	for keys := range slices.Chunk(unknown, logreader.MaxPeek-1) {
		subjects := lists.Map(keys, p.RecordSubject)
		seen, err := p.Bucket.Peek(ctx, append(subjects, witness))
		if err != nil && !errors.Is(err, logreader.ErrIncomplete) {
			p.worker.config.Logger.Debug("new reviews are looked up one by one for a while", "partition", p.number, "error", err)
			p.cache.peekAfter = time.Now().Add(peekPause)
		}
		if err != nil || seen[witness] < p.commits.stored.Revision {
			break
		}
		for i, key := range keys {
			isNew[key] = seen[subjects[i]] == 0
		}
	}
	return isNew
}
