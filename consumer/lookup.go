package consumer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

const (
	// fewKeys are as soon looked up one by one.
	fewKeys = 4
	// A glance that is never answered, as when a permission denies it, costs glanceTimeout once in each glancePause.
	glanceTimeout, glancePause = 2 * time.Second, time.Minute
)

// lookUp returns each key's record, whose revision is 0 if there is none.
//
// Most reviews are new, and a round trip for each would cost as much as deciding it. So the
// leader is asked only about those that a glance at the bucket has not proved to be new.
func (p *partition) lookUp(ctx context.Context, keys []aggregate.Key) ([]record, error) {
	isNew := p.provedNew(ctx, keys)
	doubtful := slices.DeleteFunc(slices.Clone(keys), func(key aggregate.Key) bool { return isNew[key] })
	found, err := p.records(ctx, doubtful)
	if err == nil && slices.ContainsFunc(found, func(r record) bool { return r.revision == 0 }) {
		err = p.checkBucket(ctx)
	}
	if err != nil {
		return nil, err
	}
	records := make([]record, len(keys))
	for i, key := range keys {
		if !isNew[key] {
			records[i], found = found[0], found[1:]
		}
	}
	return records, nil
}

// provedNew returns keys that have no record. It may miss some, or all.
//
// A wrong "none" would reopen a finished review, and a stale replica may answer. But a review leaves memory only
// once a checkpoint has followed its record. So a replica that shows this owner's latest checkpoint, in the same
// answer, has every record that matters. Any other answer proves nothing.
func (p *partition) provedNew(ctx context.Context, keys []aggregate.Key) map[aggregate.Key]bool {
	unknown := slices.DeleteFunc(slices.Clone(keys), func(key aggregate.Key) bool { return p.slots[key].revision != 0 })
	if len(unknown) <= fewKeys || time.Now().Before(p.cache.glanceAfter) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, glanceTimeout)
	defer cancel()
	isNew, witness := make(map[aggregate.Key]bool, len(unknown)), p.checkpointSubject(p.number)
	for keys := range slices.Chunk(unknown, logreader.MaxGlance-1) {
		subjects := make([]string, len(keys), len(keys)+1)
		for i, key := range keys {
			subjects[i] = p.recordSubject(key)
		}
		seen, err := p.bucket.Glance(ctx, append(subjects, witness))
		if err != nil && !errors.Is(err, logreader.ErrIncomplete) {
			p.worker.config.Logger.Debug("new reviews are looked up one by one for a while", "partition", p.number, "error", err)
			p.cache.glanceAfter = time.Now().Add(glancePause)
		}
		if err != nil || seen[witness] < p.commits.revision {
			break
		}
		for i, key := range keys {
			isNew[key] = seen[subjects[i]] == 0
		}
	}
	return isNew
}

// checkBucket fails if the bucket has been emptied. A missing record would then
// pass for a new review, and a late verdict would open a finished one again.
func (p *partition) checkBucket(ctx context.Context) error {
	entry, err := p.bucket.Last(ctx, p.checkpointSubject(p.number))
	if err == nil && entry.Sequence < p.commits.revision {
		err = errTaken
	}
	if err != nil {
		return fmt.Errorf("the checkpoint of partition %d: %w", p.number, err)
	}
	return nil
}
