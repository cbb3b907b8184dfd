package consumer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// ErrNoBatch means that no event has opened the batch.
var ErrNoBatch = errors.New("no such batch")

// batchRecord is a batch's value in the bucket. It is a snapshot, so it cannot be
// wound back as a review's record is: the core skips the entries that it has counted.
type batchRecord struct {
	Format int                  `json:"format"`
	State  aggregate.BatchState `json:"state"`

	revision uint64
}

func readBatchRecord(entry logreader.Entry) (batchRecord, error) {
	r := batchRecord{revision: entry.Sequence}
	err := readValue(entry, &r, &r.Format)
	return r, err
}

func (r *batchRecord) key() aggregate.Key {
	return aggregate.Key{Pipeline: r.State.Progress.Pipeline, Review: r.State.Progress.Batch}
}

// batchRecord returns a batch's record, whose revision is 0 if there is none.
func (s store) batchRecord(ctx context.Context, key aggregate.Key) (batchRecord, error) {
	entry, err := s.bucket.Last(ctx, s.batchSubject(key))
	if errors.Is(err, logreader.ErrNotFound) {
		return batchRecord{}, nil
	}
	if err != nil {
		return batchRecord{}, err
	}
	return readBatchRecord(entry)
}

// loadBatches brings the batches that the inputs name into the ledger. Unfinished ones are always there.
func (p *partition) loadBatches(ctx context.Context, inputs []*aggregate.Input) error {
	var cold []aggregate.Key
	for _, in := range inputs {
		if key := (aggregate.Key{Pipeline: in.Key.Pipeline, Review: in.Batch}); in.Batch != "" && p.batches[key] == nil {
			p.batches[key], cold = &slot{key: key, batch: true}, append(cold, key)
		}
	}
	if len(cold) == 0 {
		return nil
	}
	records, err := fetchAll(ctx, cold, p.batchRecord)
	for _, r := range records {
		if err == nil && r.revision != 0 {
			err = p.restoreBatch(ctx, r)
		}
	}
	return err
}

func (p *partition) restoreBatch(ctx context.Context, r batchRecord) error {
	inputs, err := p.inputs(ctx, r.State.Sequences)
	if errors.Is(err, logreader.ErrNotFound) {
		if purged, err := p.purgeOrphan(ctx, doomedRecord{p.batchSubject(r.key()), r.revision}, r.State.Sequences); purged || err != nil {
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
	s.revision = r.revision
	p.timers.set(s, b.Timer(), p.logTime)
	return nil
}

func (p *partition) batchChanged(b *aggregate.Batch) {
	s := p.batches[b.Key()]
	s.dirty = true
	p.timers.set(s, b.Timer(), p.logTime)
}

// changedBatches takes a snapshot of each batch that must be written.
func (p *partition) changedBatches() (records []batchRecord) {
	for key, s := range p.batches {
		if s.dirty {
			s.dirty, records = false, append(records, batchRecord{storeFormat, p.ledger.Batch(key).State(), s.revision})
		}
	}
	return records
}

func (s store) putBatches(ctx context.Context, w *writer, records []batchRecord) error {
	for i := range records {
		write, err := w.put(s.batchSubject(records[i].key()), records[i], records[i].revision)
		if err == nil {
			records[i].revision, err = write.wait(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// batchesCommitted notes the new revisions, and forgets the batches that are over or were never opened.
func (p *partition) batchesCommitted(records []batchRecord) {
	for _, r := range records {
		p.batches[r.key()].revision = r.revision
	}
	for key, s := range p.batches {
		if b := p.ledger.Batch(key); !s.dirty && (b == nil || b.Finished()) {
			p.ledger.ForgetBatch(key)
			delete(p.batches, key)
		}
	}
}

// Batch returns a batch's progress, or its summary once it has ended, or ErrNoBatch.
func (r *Reader) Batch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	if err := events.CheckPipeline(pipeline); err != nil {
		return nil, err
	}
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	found, err := r.store.batchRecord(ctx, aggregate.Key{Pipeline: pipeline, Review: batch})
	if err != nil {
		return nil, err
	}
	if found.revision == 0 {
		return nil, fmt.Errorf("%w: %q in the pipeline %s", ErrNoBatch, batch, pipeline)
	}
	return &found.State.Progress, nil
}

// Batches returns the batches of a pipeline, or of all if it is empty, the newest first.
func (r *Reader) Batches(ctx context.Context, pipeline string) ([]*events.Batch, error) {
	if pipeline != "" {
		if err := events.CheckPipeline(pipeline); err != nil {
			return nil, err
		}
	}
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	// A record that changes during the scan comes again.
	latest := map[string]*events.Batch{}
	for entry, err := range r.store.bucket.Scan(ctx, r.store.batchFilter(pipeline), 1, math.MaxUint64) {
		if err != nil {
			return nil, err
		}
		found, err := readBatchRecord(entry)
		if err != nil {
			return nil, err
		}
		latest[entry.Subject] = &found.State.Progress
	}
	batches := make([]*events.Batch, 0, len(latest))
	for _, batch := range latest {
		batches = append(batches, batch)
	}
	slices.SortFunc(batches, func(a, b *events.Batch) int { return b.OpenedAt.Compare(a.OpenedAt) })
	return batches, nil
}
