package batch

import (
	"context"
	"errors"
	"sync"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// SendLabels sends each label to its item's review, in the batch if one is named, and returns how many were
// accepted. For a refusal it calls refused, never concurrently, and carries on. Any other error stops it.
func SendLabels(ctx context.Context, batch string, labels []importer.Label, send LabelSender, refused func(error)) (accepted int, err error) {
	const atOnce = 32
	var mu sync.Mutex
	err = parallel.Do(ctx, atOnce, labels, func(ctx context.Context, l importer.Label) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		review := l.Item
		if batch != "" {
			review = ReviewID(batch, Item(batch, l.Item))
		}
		ctx, cancel := context.WithTimeout(ctx, receiptTimeout)
		defer cancel()
		err := send(ctx, review, events.Label{Label: l.Gold, Disputed: l.Disputed})
		mu.Lock()
		defer mu.Unlock()
		if refusal, ok := errors.AsType[*events.Refusal](err); ok {
			refused(l.Place.Errorf("%.80q: refused (%s): %w", review, refusal.Code, err))
			return nil
		}
		accepted += oneIf(err == nil)
		return err
	})
	return accepted, err
}

// LabelSender sends one label, and waits for its receipt.
type LabelSender func(ctx context.Context, review string, label events.Label) error
