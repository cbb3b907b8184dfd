// Package settings keeps the rulebooks in the log up to date, so that decisions depend on the log and never on a worker's configuration.
package settings

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/membership"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Keeper writes and follows the rulebooks for one worker. Set the exported fields, then call Start and Run once each.
//
// It writes its worker's pipelines to the log at the start and at each Reload. In between, it logs each change that it sees, and puts in
// force the latest rules that all live workers have. Each write is a compare-and-set, so it never overwrites a change that it has not seen.
type Keeper struct {
	store.Store
	// Latest has this worker's rules and policy versions, and no pipelines.
	Latest    aggregate.Rulebook
	Pipelines map[string]aggregate.Pipeline
	Members   *membership.Group
	Logger    *slog.Logger

	// undecided is set while this worker has later rules than the log, and has not heard whether its peers have them too.
	undecided atomic.Bool

	// mu guards Pipelines and the fields below, once Start has returned.
	mu    sync.Mutex
	books []*store.Rulebooks // by partition
	// followed is a log sequence up to which books reflects every partition.
	followed uint64
	// restoring is set from when the log loses this worker's pipelines until they are all back.
	restoring bool
	// waiting is set while this worker's latest rules cannot be put in force because a peer lacks them.
	waiting bool
}

// Start records this worker's pipelines. If other workers are running, it does not upgrade the rules: Run does that later.
func (k *Keeper) Start(ctx context.Context) error {
	if err := election.Await(ctx, k.Logger, k.load, election.ForAMinute); err != nil {
		return store.Explain("read the pipelines' settings from the log", err)
	}
	alone := k.Members.Alone(ctx)
	for _, partition := range k.writeOrder() {
		change := func(current aggregate.Rulebook) aggregate.Rulebook {
			next := withRules(current, k.Latest)
			if !alone && current.Versions != nil {
				next = next.Within(current)
			}
			if alone || len(k.Pipelines) > 0 {
				next = withConfigured(next, k.share(partition))
			}
			return next
		}
		record := func(ctx context.Context) error { return k.record(ctx, partition, change) }
		if err := election.Await(ctx, k.Logger, record, election.ForAMinute); err != nil {
			return store.Explain("record the pipelines' settings in the log", err)
		}
	}
	if len(k.Pipelines) == 0 && k.anyPipelines() {
		k.Logger.Info("this worker names no pipelines, so those of the running workers stay in force")
	}
	k.undecided.Store(k.behind(nil))
	return nil
}

func (k *Keeper) load(ctx context.Context) (err error) {
	k.followed, err = k.Log.End(ctx, k.SettingsFilter())
	if err != nil {
		return err
	}
	k.books = make([]*store.Rulebooks, k.Partitions)
	for partition := range k.books {
		k.books[partition], err = k.Rulebooks(ctx, partition)
		if err != nil {
			return err
		}
	}
	return nil
}

// Ready returns an error while the worker could raise the rules, but has not yet heard from every peer.
func (k *Keeper) Ready() error {
	if k.undecided.Load() {
		return errors.New("checking whether every worker has the latest rules")
	}
	return nil
}

// Run follows the settings until ctx ends, or until it meets settings that only a newer gavel can read.
func (k *Keeper) Run(ctx context.Context) error {
	transient := func(err error) bool { return !errors.Is(err, aggregate.ErrUnsupported) }
	return retry.While(ctx, transient, retry.Doubling(time.Second, 10*time.Second), func() error { return k.follow(ctx) }, backoff.WithNotify(func(err error, _ time.Duration) {
		k.Logger.Warn("cannot keep the settings up to date, and will try again", "error", err)
	}))
}

// follow reconciles after each change, and about once a second when there is none.
func (k *Keeper) follow(ctx context.Context) error {
	for batch, err := range k.Log.Follow(ctx, k.SettingsFilter(), k.followed+1) {
		if err == nil {
			err = k.catchUp(ctx, batch)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (k *Keeper) catchUp(ctx context.Context, batch logreader.Batch) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, entry := range batch.Entries {
		if err := k.note(entry); err != nil {
			return err
		}
		k.followed = entry.Sequence
	}
	if batch.Pending > 0 {
		return nil
	}
	return k.reconcile(ctx)
}

// reconcile writes whatever the log lacks: the rules that the live workers share, and pipelines that were lost by accident.
func (k *Keeper) reconcile(ctx context.Context) error {
	// All pipelines vanish only when a worker with none overwrites them: one of an older release, or one that started without seeing this worker.
	if len(k.Pipelines) > 0 && !k.restoring && !k.anyPipelines() {
		k.Logger.Warn("a worker that names no pipelines has dropped them all, so this worker restores its own")
		k.restoring = true
	}
	peers, complete := k.Members.Peers()
	for partition, books := range k.books {
		change := func(current aggregate.Rulebook) aggregate.Rulebook {
			next := current
			if complete {
				next = k.shared(current, peers)
			}
			if k.restoring && !anyConfigured(current) {
				next = withConfigured(next, k.share(partition))
			}
			return next
		}
		if SameJSON(change(books.Intended), books.Ledger.Rulebook()) {
			continue
		}
		if err := k.record(ctx, partition, change); err != nil {
			return err
		}
	}
	k.restoring = false
	if !k.behind(peers) {
		k.undecided.Store(false)
		waiting := k.behind(nil)
		if waiting && !k.waiting {
			k.Logger.Info("newer rules wait until every live worker has them", "workers", len(peers)+1)
		}
		k.waiting = waiting
	}
	return nil
}

// shared returns the current rulebook with the latest rules and policy versions that this worker and its peers all have.
func (k *Keeper) shared(current aggregate.Rulebook, peers []json.RawMessage) aggregate.Rulebook {
	next := withRules(current, k.Latest)
	for _, announced := range peers {
		var peer aggregate.Rulebook
		if json.Unmarshal(announced, &peer) != nil {
			// A worker of the first release announces no abilities. Assume rules 1, and the policy versions that it recorded when it started.
			peer = aggregate.Rulebook{Versions: current.Versions}
		}
		// A peer that lacks the rules in force stops by itself as soon as it reads the log.
		if peer.RulesVersion() >= current.RulesVersion() {
			next = next.Within(peer)
		}
	}
	return next
}

// behind reports whether some partition's rules differ from those that this worker shares with these peers.
func (k *Keeper) behind(peers []json.RawMessage) bool {
	return slices.ContainsFunc(k.books, func(b *store.Rulebooks) bool { return !SameJSON(k.shared(b.Intended, peers), b.Intended) })
}

func (k *Keeper) anyPipelines() bool {
	return slices.ContainsFunc(k.books, func(b *store.Rulebooks) bool { return anyConfigured(b.Intended) })
}
