package audit

import (
	"context"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// lane replays one partition, as a worker would.
type lane struct {
	*reading
	partition int
	ledger    *aggregate.Ledger
	loaded    map[aggregate.Key]bool
	lastBatch aggregate.Key
}

func (l *lane) run(ctx context.Context, batches <-chan []*aggregate.Input) error {
	for inputs := range batches {
		for _, in := range inputs {
			if err := l.apply(ctx, in); err != nil {
				return err
			}
		}
	}
	for key := range l.loaded {
		review := l.ledger.Review(key)
		if l.unfinished != nil {
			l.unfinished(review.Summary())
		}
		if err := l.shelve(review); err != nil {
			return err
		}
	}
	return nil
}

func (l *lane) apply(ctx context.Context, in *aggregate.Input) error {
	keys := in.Keys()
	for _, key := range keys {
		if l.loaded[key] {
			continue
		}
		found, err := l.shelf.Get(shelfKey(key))
		if err != nil {
			return err
		}
		if found == nil {
			continue
		}
		if len(keys) == 1 && found.putOff(in) {
			return l.shelf.Put(shelfKey(key), found)
		}
		inputs, err := fetch(ctx, l.source, found.Sequences)
		if err == nil {
			_, err = l.ledger.Restore(key, inputs)
		}
		if err != nil {
			return err
		}
	}
	if err := l.loadBatch(ctx, in); err != nil {
		return err
	}
	result, err := l.ledger.Apply(in)
	if err != nil {
		return err
	}
	for _, output := range result.Outputs {
		if l.emit == nil {
			break
		}
		if err := l.emit(output, l.partition, in.Sequence); err != nil {
			return err
		}
	}
	for _, batch := range result.Batches {
		if !batch.Finished() {
			continue
		}
		if err := l.batches.Put(shelfKey(batch.Key()), new(batch.State())); err != nil {
			return err
		}
		l.ledger.ForgetBatch(batch.Key())
	}
	return l.tidy(keys)
}

// loadBatch brings back a finished batch that the input names. It is kept until the next one is needed.
func (l *lane) loadBatch(ctx context.Context, in *aggregate.Input) error {
	key := aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}
	if in.Batch == "" || l.ledger.Batch(key) != nil {
		return nil
	}
	state, err := l.batches.Get(shelfKey(key))
	if err != nil || state == nil {
		return err
	}
	inputs, err := fetch(ctx, l.source, state.Sequences)
	if err != nil {
		return err
	}
	l.ledger.ForgetBatch(l.lastBatch)
	l.lastBatch = key
	_, err = l.ledger.RestoreBatch(*state, inputs)
	return err
}

// putOff notes an input that cannot make a finished review emit more than a
// refusal, so that late verdicts and labels cost no reading back. Now and then
// it declines, and the restored review sheds those that changed nothing.
func (s *shelved) putOff(in *aggregate.Input) bool {
	const mostUnread = 200
	isTick := in.Sender == ""
	harmless := isTick || in.Event.Type == events.TypeVerdict || in.Event.Type == events.TypeLabel
	if !harmless || s.Unread == mostUnread {
		return false
	}
	s.Sequences = append(s.Sequences, in.Sequence)
	s.Unread++
	return true
}

func (l *lane) tidy(keys []aggregate.Key) error {
	for _, key := range keys {
		switch review := l.ledger.Review(key); {
		case review == nil:
		case review.Phase() != aggregate.Finished:
			l.loaded[key] = true
		default:
			if err := l.shelve(review); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) shelve(review *aggregate.Review) error {
	summary := review.Summary()
	s := shelved{Key: summary.Key, Sequences: review.Sequences(), At: summary.OpenedAt, Decided: !summary.DecidedAt.IsZero(), Successor: summary.SupersededBy}
	if s.Decided {
		s.At = summary.DecidedAt
	}
	l.ledger.Forget(s.Key)
	delete(l.loaded, s.Key)
	return l.shelf.Put(shelfKey(s.Key), &s)
}
