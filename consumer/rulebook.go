package consumer

import (
	"context"
	"errors"
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// rulebooks follows one partition's settings. The last message on their subject
// is not always in force, because the core ignores a stray or outdated one.
type rulebooks struct {
	ledger *aggregate.Ledger
	// intended is the latest rulebook that a worker has put in force. It has no Versions before the first.
	// It differs from the ledger's only under rules 1, where a stray message can pass for settings.
	intended aggregate.Rulebook
	// read is the sequence of the last message that has been applied.
	read uint64
}

func newRulebooks() *rulebooks { return &rulebooks{ledger: aggregate.New().Ledger()} }

// apply takes the next message on the subject.
func (b *rulebooks) apply(entry logreader.Entry) error {
	if _, err := b.ledger.Apply(aggregate.Read(aggregate.Entry(entry))); err != nil {
		return err
	}
	b.read = entry.Sequence
	if book := b.ledger.Rulebook(); len(book.Versions) > 0 {
		b.intended = book
	}
	return nil
}

// rulebooks returns a partition's settings as they stand at the end of the log.
func (s store) rulebooks(ctx context.Context, partition int) (*rulebooks, error) {
	books := newRulebooks()
	last, err := s.log.Last(ctx, s.settingsSubject(partition))
	if err != nil {
		return books, ignoreNotFound(err)
	}
	// Nothing before a record of the latest rules can matter.
	if err := books.apply(last); err != nil || books.intended.Rules == aggregate.RulesVersion {
		return books, err
	}
	books = s.checkpointRulebooks(ctx, partition)
	return books, s.readSettings(ctx, partition, books.read, last.Sequence, books.apply)
}

// checkpointRulebooks spares a search through the whole log. If in doubt, it returns the settings before the first entry.
func (s store) checkpointRulebooks(ctx context.Context, partition int) *rulebooks {
	from := s.checkpointOrStart(ctx, partition)
	if from.Rulebook == 0 {
		return newRulebooks()
	}
	books := newRulebooks()
	entry, err := s.log.Get(ctx, from.Rulebook)
	if err != nil || books.apply(entry) != nil || books.intended.Versions == nil {
		return newRulebooks()
	}
	books.read = from.Position
	return books
}

// checkpointOrStart is for callers to whom the checkpoint is only a short cut.
func (s store) checkpointOrStart(ctx context.Context, partition int) (from checkpoint) {
	if entry, err := s.bucket.Last(ctx, s.checkpointSubject(partition)); err == nil {
		from, _ = readCheckpoint(entry)
	}
	return from
}

// readSettings visits the messages on a partition's settings subject that come after one sequence, through another.
func (s store) readSettings(ctx context.Context, partition int, after, through uint64, visit func(logreader.Entry) error) error {
	for entry, err := range s.log.Through(ctx, s.settingsSubject(partition), after+1, through) {
		if err == nil {
			err = visit(entry)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkPipelines(engine *aggregate.Engine, pipelines map[string]aggregate.Pipeline) error {
	for name, pipeline := range pipelines {
		if err := errors.Join(events.CheckPipeline(name), engine.Check(pipeline)); err != nil {
			return fmt.Errorf("pipeline %s: %w", name, err)
		}
	}
	return nil
}

// Pipeline returns the settings that the log holds for a pipeline's next review. One that is not configured has none.
func (r *Reader) Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error) {
	books, err := r.store.rulebooks(ctx, r.store.partitionOf(name))
	if err != nil {
		return aggregate.Pipeline{}, err
	}
	return books.ledger.Rulebook().Pipelines[name], nil
}
