package audit

import (
	"context"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// partition replays one partition, as a worker would.
type partition struct {
	*reading
	number    int
	ledger    *aggregate.Ledger
	loaded    map[aggregate.Key]bool
	lastBatch aggregate.Key
}

func (p *partition) run(ctx context.Context, batches <-chan []*aggregate.Input) error {
	for inputs := range batches {
		for _, in := range inputs {
			if err := p.apply(ctx, in); err != nil {
				return err
			}
		}
	}
	for key := range p.loaded {
		review := p.ledger.Review(key)
		if p.unfinished != nil {
			p.unfinished(review.Summary())
		}
		if err := p.shelve(review); err != nil {
			return err
		}
	}
	return nil
}

func (p *partition) apply(ctx context.Context, in *aggregate.Input) error {
	keys := in.Keys()
	for _, key := range keys {
		if p.loaded[key] {
			continue
		}
		found, err := p.shelf.Get(shelfKey(key))
		if err != nil {
			return err
		}
		if found == nil {
			continue
		}
		if len(keys) == 1 && found.putOff(in) {
			return p.shelf.Put(shelfKey(key), found)
		}
		inputs, err := fetch(ctx, p.source, found.Sequences)
		if err == nil {
			_, err = p.ledger.Restore(key, inputs)
		}
		if err != nil {
			return err
		}
	}
	if err := p.loadBatch(ctx, in); err != nil {
		return err
	}
	result, err := p.ledger.Apply(in)
	if err != nil {
		return err
	}
	for _, output := range result.Outputs {
		if p.emit == nil {
			break
		}
		if err := p.emit(output, p.number, in.Sequence); err != nil {
			return err
		}
	}
	for _, batch := range result.Batches {
		if !batch.Finished() {
			continue
		}
		if err := p.batches.Put(shelfKey(batch.Key()), new(batch.State())); err != nil {
			return err
		}
		p.ledger.ForgetBatch(batch.Key())
	}
	return p.tidy(keys)
}

// loadBatch brings back a finished batch that the input names. It is kept until the next one is needed.
func (p *partition) loadBatch(ctx context.Context, in *aggregate.Input) error {
	key := aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}
	if in.Batch == "" || p.ledger.Batch(key) != nil {
		return nil
	}
	state, err := p.batches.Get(shelfKey(key))
	if err != nil || state == nil {
		return err
	}
	inputs, err := fetch(ctx, p.source, state.Sequences)
	if err != nil {
		return err
	}
	p.ledger.ForgetBatch(p.lastBatch)
	p.lastBatch = key
	_, err = p.ledger.RestoreBatch(*state, inputs)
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

func (p *partition) tidy(keys []aggregate.Key) error {
	for _, key := range keys {
		switch review := p.ledger.Review(key); {
		case review == nil:
		case review.Phase() != aggregate.Finished:
			p.loaded[key] = true
		default:
			if err := p.shelve(review); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partition) shelve(review *aggregate.Review) error {
	summary := review.Summary()
	s := shelved{Key: summary.Key, Sequences: review.Sequences(), At: summary.OpenedAt, Decided: !summary.DecidedAt.IsZero(), Successor: summary.SupersededBy}
	if s.Decided {
		s.At = summary.DecidedAt
	}
	p.ledger.Forget(s.Key)
	delete(p.loaded, s.Key)
	return p.shelf.Put(shelfKey(s.Key), &s)
}
