package consumer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/broker/membership"
	"github.com/gavel/gavel/internal/lib/retry"
)

// settingsKeeper writes rulebooks to the log, so that decisions depend on the log and never on a worker's configuration.
//
// Every worker has one. It records its worker's pipelines once, at the start. After that it logs each change, and puts
// in force the latest rules that all live workers have. Each write is a compare-and-set, so none undoes an unseen one.
type settingsKeeper struct {
	store
	// latest has this worker's rules and policy versions, and no pipelines.
	latest    aggregate.Rulebook
	pipelines map[string]aggregate.Pipeline
	members   *membership.Crew
	logger    *slog.Logger

	// undecided is set while this worker could raise the rules, but has not yet heard from every peer.
	undecided atomic.Bool

	books []*rulebooks // by partition
	// followed is a log sequence up to which books reflects every partition.
	followed uint64
	// restoring is set until this worker's pipelines, which the log has lost, are all back.
	restoring bool
	// waiting is set while a peer holds back this worker's latest rules.
	waiting bool
}

// start records this worker's pipelines. Unless the worker is alone, it leaves the raising of the rules to run.
func (k *settingsKeeper) start(ctx context.Context) error {
	if err := patiently(ctx, func() error { return k.load(ctx) }); err != nil {
		return explain("read the pipelines' settings from the log", err)
	}
	alone := k.members.Alone(ctx)
	// Partitions that get pipelines come first, or a peer would see a log with none and restore its own.
	var order []int
	for partition := range k.partitions {
		if k.share(partition) == nil {
			order = append(order, partition)
		} else {
			order = slices.Insert(order, 0, partition)
		}
	}
	for _, partition := range order {
		change := func(current aggregate.Rulebook) aggregate.Rulebook {
			next := k.latest
			if !alone && current.Versions != nil {
				next = next.Within(current)
			}
			next.Pipelines = current.Pipelines
			if alone || len(k.pipelines) > 0 {
				next.Pipelines = k.share(partition)
			}
			return next
		}
		if err := patiently(ctx, func() error { return k.record(ctx, partition, change) }); err != nil {
			return explain("record the pipelines' settings in the log", err)
		}
	}
	if len(k.pipelines) == 0 && k.anyPipelines() {
		k.logger.Info("this worker names no pipelines, so those of the running workers stay in force")
	}
	k.undecided.Store(k.behind(nil))
	return nil
}

func (k *settingsKeeper) load(ctx context.Context) (err error) {
	if k.followed, err = k.log.End(ctx, k.settingsFilter()); err != nil {
		return err
	}
	k.books = make([]*rulebooks, k.partitions)
	for partition := range k.books {
		if k.books[partition], err = k.rulebooks(ctx, partition); err != nil {
			return err
		}
	}
	return nil
}

// run follows the settings until ctx ends, or until it meets a newer gavel's.
func (k *settingsKeeper) run(ctx context.Context) error {
	return retry.Do(ctx, retry.Doubling(time.Second, 10*time.Second), func() error {
		err := k.follow(ctx)
		if errors.Is(err, aggregate.ErrUnsupported) {
			return backoff.Permanent(err)
		}
		return err
	}, backoff.WithNotify(func(err error, _ time.Duration) {
		k.logger.Warn("cannot keep the settings up to date, and will try again", "error", err)
	}))
}

// follow reconciles after each change, and about once a second when there is none.
func (k *settingsKeeper) follow(ctx context.Context) error {
	for batch, err := range k.log.Follow(ctx, k.settingsFilter(), k.followed+1) {
		if err != nil {
			return err
		}
		for _, entry := range batch.Entries {
			if err := k.note(entry); err != nil {
				return err
			}
			k.followed = entry.Sequence
		}
		if batch.Pending > 0 {
			continue
		}
		if err := k.reconcile(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reconcile writes whatever the log lacks: the rules that the live workers share, and pipelines that were lost by accident.
func (k *settingsKeeper) reconcile(ctx context.Context) error {
	// Only a worker that names no pipelines leaves none. It is an older one, or it could not see this one as it started.
	if len(k.pipelines) > 0 && !k.restoring && !k.anyPipelines() {
		k.logger.Warn("a worker that names no pipelines has dropped them all, so this worker restores its own")
		k.restoring = true
	}
	peers, complete := k.members.Peers()
	for partition, books := range k.books {
		change := func(current aggregate.Rulebook) aggregate.Rulebook {
			next := current
			if complete {
				next = k.shared(current, peers)
			}
			if k.restoring && len(current.Pipelines) == 0 {
				next.Pipelines = k.share(partition)
			}
			return next
		}
		if sameRulebook(change(books.intended), books.ledger.Rulebook()) {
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
			k.logger.Info("newer rules wait until every live worker has them", "workers", len(peers)+1)
		}
		k.waiting = waiting
	}
	return nil
}

// shared returns the current rulebook with the latest rules and policy versions that this worker and its peers all have.
func (k *settingsKeeper) shared(current aggregate.Rulebook, peers []json.RawMessage) aggregate.Rulebook {
	next := k.latest
	next.Pipelines = current.Pipelines
	for _, announced := range peers {
		var peer aggregate.Rulebook
		if json.Unmarshal(announced, &peer) != nil {
			// The first release announces nothing. It has rules 1, and the policies that it recorded as it started.
			peer = aggregate.Rulebook{Versions: current.Versions}
		}
		// A peer that lacks the rules in force stops by itself as soon as it reads the log.
		if peer.RulesVersion() >= current.RulesVersion() {
			next = next.Within(peer)
		}
	}
	return next
}

// behind reports whether some partition has other rules than this worker shares with these peers.
func (k *settingsKeeper) behind(peers []json.RawMessage) bool {
	return slices.ContainsFunc(k.books, func(b *rulebooks) bool { return !sameRulebook(k.shared(b.intended, peers), b.intended) })
}

func (k *settingsKeeper) anyPipelines() bool {
	return slices.ContainsFunc(k.books, func(b *rulebooks) bool { return len(b.intended.Pipelines) > 0 })
}

// share returns this worker's pipelines that belong to a partition, or nil.
func (k *settingsKeeper) share(partition int) (share map[string]aggregate.Pipeline) {
	for name, pipeline := range k.pipelines {
		if k.partitionOf(name) != partition {
			continue
		}
		if share == nil {
			share = map[string]aggregate.Pipeline{}
		}
		share[name] = pipeline
	}
	return share
}

// record puts a change to a partition's rulebook in force, unless it is already. If another writer comes first, it starts again from that one's.
func (k *settingsKeeper) record(ctx context.Context, partition int, change func(aggregate.Rulebook) aggregate.Rulebook) error {
	subject, books := k.settingsSubject(partition), k.books[partition]
	return retry.Do(ctx, retry.Doubling(time.Millisecond, time.Second), func() error {
		last, err := k.log.Last(ctx, subject)
		if ignoreNotFound(err) == nil {
			err = k.readSettings(ctx, partition, books.read, last.Sequence, k.note)
		}
		next := change(books.intended)
		if err != nil || sameRulebook(next, books.ledger.Rulebook()) {
			return backoff.Permanent(err)
		}
		body, err := json.Marshal(next)
		if err != nil {
			return backoff.Permanent(err)
		}
		ctx, cancel := context.WithTimeout(ctx, writeTimeout)
		defer cancel()
		denials := denial.Watch(k.js.Conn())
		ack, err := k.js.Publish(ctx, subject, body, jetstream.WithExpectLastSequencePerSubject(last.Sequence))
		if isConflict(err) {
			return err
		}
		if err == nil {
			err = k.note(logreader.Entry{Sequence: ack.Sequence, Subject: subject, Body: body})
		}
		return backoff.Permanent(denials.Explain(err))
	})
}

// isConflict reports whether a compare-and-set met another write, either stored or still in flight.
func isConflict(err error) bool {
	const writeInFlight = 10164
	api, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (api.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || api.ErrorCode == writeInFlight)
}

// note applies a message on a settings subject, unless it has been applied already, and logs what it changes.
func (k *settingsKeeper) note(entry logreader.Entry) error {
	for partition, books := range k.books {
		if entry.Subject != k.settingsSubject(partition) || entry.Sequence <= books.read {
			continue
		}
		before := books.ledger.Rulebook()
		if err := books.apply(entry); err != nil {
			return err
		}
		logger := k.logger.With("partition", partition, "sequence", entry.Sequence)
		if books.ledger.RulebookSequence() != entry.Sequence {
			logger.Warn("a message on the settings subject is ignored; it is stray, or from a worker that is too old for this log")
		}
		logChanges(logger, before, books.ledger.Rulebook())
	}
	return nil
}

func sameRulebook(a, b aggregate.Rulebook) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
