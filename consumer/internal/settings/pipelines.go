package settings

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
)

// A rulebook has two kinds of pipeline: those that a worker's configuration names, and those that an administrator has set.
// The second kind have an Edit that is in force. Only the log knows them, so every new rulebook must carry them over.

// Reload replaces this worker's pipelines, and records them. After an error, call it again.
func (k *Keeper) Reload(ctx context.Context, pipelines map[string]aggregate.Pipeline) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	// As at the start, a worker that names no pipelines leaves those of its peers alone.
	if len(pipelines) == 0 && len(k.Pipelines) == 0 {
		return nil
	}
	before := k.Pipelines
	k.Pipelines = pipelines
	for _, partition := range k.writeOrder() {
		change := func(current aggregate.Rulebook) aggregate.Rulebook {
			return withConfigured(current, k.share(partition))
		}
		if err := k.record(ctx, partition, change); err != nil {
			k.Pipelines = before
			return store.Explain("record the pipelines' settings in the log", err)
		}
	}
	return nil
}

// Edit calls edit on a copy of the rulebook of a pipeline's partition, puts the result in force, and returns it. If
// another writer comes first, edit is called again with a copy of that writer's rulebook.
func (k *Keeper) Edit(ctx context.Context, pipeline string, edit func(*aggregate.Rulebook) error) (aggregate.Rulebook, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var next aggregate.Rulebook
	var refusal error
	err := k.record(ctx, k.PartitionOf(pipeline), func(current aggregate.Rulebook) aggregate.Rulebook {
		next = cloned(current)
		refusal = edit(&next)
		if refusal != nil {
			return current
		}
		return next
	})
	return next, cmp.Or(store.Explain("record the settings in the log", err), refusal)
}

// writeOrder puts first the partitions that get pipelines. Otherwise a peer could see a log with no pipelines, and restore its own.
func (k *Keeper) writeOrder() (order []int) {
	for partition := range k.Partitions {
		if len(k.share(partition)) == 0 {
			order = append(order, partition)
		} else {
			order = slices.Insert(order, 0, partition)
		}
	}
	return order
}

// share returns this worker's pipelines that belong to a partition.
func (k *Keeper) share(partition int) map[string]aggregate.Pipeline {
	share := maps.Clone(k.Pipelines)
	maps.DeleteFunc(share, func(name string, _ aggregate.Pipeline) bool { return k.PartitionOf(name) != partition })
	return share
}

// withRules returns a rulebook with the rules and policy versions of rules, and the pipelines of current.
func withRules(current, rules aggregate.Rulebook) aggregate.Rulebook {
	rules.Pipelines = current.Pipelines
	rules.Edits = current.Edits
	return rules
}

// withConfigured replaces the configured pipelines. A pipeline that an administrator has set stays, unless the configuration names it.
func withConfigured(current aggregate.Rulebook, configured map[string]aggregate.Pipeline) aggregate.Rulebook {
	next := cloned(current)
	maps.DeleteFunc(next.Pipelines, func(name string, _ aggregate.Pipeline) bool { return !next.Edits[name].InForce })
	for name, pipeline := range configured {
		next.Pipelines[name] = pipeline
		if edit := next.Edits[name]; edit.InForce {
			edit.InForce = false
			next.Edits[name] = edit
		}
	}
	return next
}

func anyConfigured(book aggregate.Rulebook) bool {
	for name := range book.Pipelines {
		if !book.Edits[name].InForce {
			return true
		}
	}
	return false
}

// cloned returns a rulebook whose pipelines and edits can be changed. Neither map is nil.
func cloned(book aggregate.Rulebook) aggregate.Rulebook {
	book.Pipelines = maps.Collect(maps.All(book.Pipelines))
	book.Edits = maps.Collect(maps.All(book.Edits))
	return book
}
