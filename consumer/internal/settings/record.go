package settings

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/retry"
)

// record puts a change to a partition's rulebook in force, unless it is in force already.
// If another writer comes first, it applies the change to that writer's rulebook.
func (k *Keeper) record(ctx context.Context, partition int, change func(aggregate.Rulebook) aggregate.Rulebook) error {
	return retry.While(ctx, jsapi.IsConflict, retry.Doubling(time.Millisecond, time.Second), func() error { return k.tryRecord(ctx, partition, change) })
}

func (k *Keeper) tryRecord(ctx context.Context, partition int, change func(aggregate.Rulebook) aggregate.Rulebook) error {
	subject := k.SettingsSubject(partition)
	books := k.books[partition]
	last, err := k.Log.SequenceOfLast(ctx, subject)
	if err == nil {
		err = k.ReadSettings(ctx, partition, books.Read, last, k.note)
	}
	next := change(books.Intended)
	if err != nil || SameJSON(next, books.Ledger.Rulebook()) {
		return err
	}
	if next.RulesVersion() > 1 && !slices.ContainsFunc(k.books, (*store.Rulebooks).Accounted) {
		if err := k.OpenAccounts(ctx); err != nil {
			return err
		}
	}
	body, err := json.Marshal(next)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, store.WriteTimeout)
	defer cancel()
	denials := denial.Watch(k.JS.Conn())
	ack, err := k.JS.Publish(ctx, subject, body, jetstream.WithExpectLastSequencePerSubject(last))
	if err != nil {
		return denials.Explain(err)
	}
	return k.note(logreader.Entry{Sequence: ack.Sequence, Subject: subject, Body: body})
}

// note applies a message on a settings subject, unless it has been applied already, and logs what it changes.
func (k *Keeper) note(entry logreader.Entry) error {
	for partition, books := range k.books {
		if entry.Subject != k.SettingsSubject(partition) || entry.Sequence <= books.Read {
			continue
		}
		before := books.Ledger.Rulebook()
		if err := books.Apply(entry); err != nil {
			return err
		}
		logger := k.Logger.With("partition", partition, "sequence", entry.Sequence)
		if books.Ledger.RulebookSequence() != entry.Sequence {
			logger.Warn("a message on the settings subject is ignored; it is stray, or from a worker that is too old for this log")
		}
		logChanges(logger, before, books.Ledger.Rulebook())
	}
	return nil
}

// SameJSON reports whether two values have the same JSON encoding.
func SameJSON[T any](a, b T) bool {
	first, firstErr := json.Marshal(a)
	second, secondErr := json.Marshal(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
