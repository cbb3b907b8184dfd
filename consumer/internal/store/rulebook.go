package store

import (
	"context"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// Rulebooks follows one partition's settings. The last message on their subject
// is not always in force, because the core ignores a stray or outdated one.
type Rulebooks struct {
	// Ledger has the rulebook in force.
	Ledger *aggregate.Ledger
	// Intended is the latest rulebook that a worker has put in force. Its Versions are nil if there is none yet. It
	// differs from the ledger's only under rules 1, which can mistake a stray message for settings.
	Intended aggregate.Rulebook
	// Read is the sequence of the last message that has been applied.
	Read uint64
}

func newRulebooks() *Rulebooks { return &Rulebooks{Ledger: aggregate.New().Ledger()} }

// Apply takes the next message on the subject.
func (b *Rulebooks) Apply(entry logreader.Entry) error {
	if _, err := b.Ledger.Apply(aggregate.Read(aggregate.Entry(entry))); err != nil {
		return err
	}
	b.Read = entry.Sequence
	if book := b.Ledger.Rulebook(); len(book.Versions) > 0 {
		b.Intended = book
	}
	return nil
}

// Rulebooks returns a partition's settings as they stand at the end of the log.
func (s Store) Rulebooks(ctx context.Context, partition int) (*Rulebooks, error) {
	books := newRulebooks()
	last, err := s.Log.Last(ctx, s.SettingsSubject(partition))
	if err != nil {
		return books, logreader.IgnoreNotFound(err)
	}
	// A rulebook with the latest rules is in force whatever came before it, so there is no need to read further back.
	err = books.Apply(last)
	if err != nil || books.Intended.Rules == aggregate.RulesVersion {
		return books, err
	}
	books = s.checkpointRulebooks(ctx, partition)
	return books, s.ReadSettings(ctx, partition, books.Read, last.Sequence, books.Apply)
}

// checkpointRulebooks returns the settings at the checkpoint, which saves a search through the whole log. After any
// error it returns empty settings, so that the caller reads the log from the start.
func (s Store) checkpointRulebooks(ctx context.Context, partition int) *Rulebooks {
	from, _ := s.Checkpoint(ctx, partition)
	if from.Rulebook == 0 {
		return newRulebooks()
	}
	books := newRulebooks()
	entry, err := s.Log.Get(ctx, from.Rulebook)
	if err == nil {
		err = books.Apply(entry)
	}
	if err != nil || books.Intended.Versions == nil {
		return newRulebooks()
	}
	books.Read = from.Position
	return books
}

// ReadSettings visits the messages on a partition's settings subject whose sequences are from after+1 to through.
func (s Store) ReadSettings(ctx context.Context, partition int, after, through uint64, visit func(logreader.Entry) error) error {
	for entry, err := range s.Log.Through(ctx, s.SettingsSubject(partition), after+1, through) {
		if err == nil {
			err = visit(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
