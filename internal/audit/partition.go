package audit

import (
	"context"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// partition replays one partition, as a worker would.
type partition struct {
	*pass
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
		if err := p.save(review); err != nil {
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
		found, err := p.reviews.Get(tableKey(key))
		if err != nil {
			return err
		}
		if found == nil {
			continue
		}
		if len(keys) == 1 && found.postpone(in) {
			return p.reviews.Put(tableKey(key), found)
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
		if err := p.batches.Put(tableKey(batch.Key()), new(batch.State())); err != nil {
			return err
		}
		p.ledger.ForgetBatch(batch.Key())
	}
	return p.saveFinished(keys)
}

// loadBatch brings back a finished batch that the input names. It is kept until the next one is needed.
func (p *partition) loadBatch(ctx context.Context, in *aggregate.Input) error {
	key := aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}
	if in.Batch == "" || p.ledger.Batch(key) != nil {
		return nil
	}
	state, err := p.batches.Get(tableKey(key))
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

// postpone adds a late verdict, a label or a tick to a finished review's sequences without restoring the review, since
// these lead to no audited output. It returns false for any other input. It also does after 200 of these, so that a
// restore can drop the ones that changed nothing.
func (s *saved) postpone(in *aggregate.Input) bool {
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

func (p *partition) saveFinished(keys []aggregate.Key) error {
	for _, key := range keys {
		switch review := p.ledger.Review(key); {
		case review == nil:
		case review.Phase() != aggregate.Finished:
			p.loaded[key] = true
		default:
			if err := p.save(review); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *partition) save(review *aggregate.Review) error {
	summary := review.Summary()
	s := saved{Key: summary.Key, Sequences: review.Sequences(), At: summary.OpenedAt, Decided: !summary.DecidedAt.IsZero(), Successor: summary.SupersededBy}
	if s.Decided {
		s.At = summary.DecidedAt
	}
	p.ledger.Forget(s.Key)
	delete(p.loaded, s.Key)
	return p.reviews.Put(tableKey(s.Key), &s)
}
