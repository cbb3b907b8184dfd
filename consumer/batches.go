package consumer

import (
	"context"
	"errors"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/internal/broker/logreader"
)

func batchKey(in *aggregate.Input) aggregate.Key {
	return aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}
}

// loadBatches brings the batches that the inputs name into the ledger. Unfinished batches are always there.
func (p *partition) loadBatches(ctx context.Context, inputs []*aggregate.Input) error {
	var cold []aggregate.Key
	for _, in := range inputs {
		if key := batchKey(in); in.Batch != "" && p.batches[key] == nil {
			p.batches[key] = &slot{key: key, batch: true}
			cold = append(cold, key)
		}
	}
	if len(cold) == 0 {
		return nil
	}
	records, err := store.FetchAll(ctx, cold, p.BatchRecord)
	for _, r := range records {
		if err == nil && r.Revision != 0 {
			err = p.restoreBatch(ctx, r)
		}
	}
	return err
}

func (p *partition) restoreBatch(ctx context.Context, r store.BatchRecord) error {
	inputs, err := p.Inputs(ctx, r.State.Sequences)
	if errors.Is(err, logreader.ErrNotFound) {
		purged, err := p.PurgeOrphan(ctx, store.RecordRef{Subject: p.BatchSubject(r.Key()), Revision: r.Revision}, r.State.Sequences)
		if purged || err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	b, err := p.ledger.RestoreBatch(r.State, inputs)
	if err != nil {
		return err
	}
	s := p.batches[b.Key()]
	if s == nil {
		s = &slot{key: b.Key(), batch: true}
		p.batches[b.Key()] = s
	}
	s.revision = r.Revision
	p.timers.set(s, b.Timer(), p.logTime)
	return nil
}

func (p *partition) batchChanged(b *aggregate.Batch) {
	s := p.batches[b.Key()]
	s.dirty = true
	p.timers.set(s, b.Timer(), p.logTime)
}

// changedBatches takes a snapshot of each batch that must be written.
func (p *partition) changedBatches() (records []store.BatchRecord) {
	for key, s := range p.batches {
		if s.dirty {
			s.dirty = false
			records = append(records, store.BatchRecord{Format: store.Format, State: p.ledger.Batch(key).State(), Revision: s.revision})
		}
	}
	return records
}

// batchesCommitted notes the new revisions, and forgets the batches that have finished or were never opened.
func (p *partition) batchesCommitted(records []store.BatchRecord) {
	for _, r := range records {
		p.batches[r.Key()].revision = r.Revision
	}
	for key, s := range p.batches {
		if b := p.ledger.Batch(key); !s.dirty && (b == nil || b.Finished()) {
			p.ledger.ForgetBatch(key)
			delete(p.batches, key)
		}
	}
}
