package client

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/gavel/gavel/events"
)

// OpenBatch opens a batch, and waits to hear that it was accepted. Opening it again in the same way changes nothing.
// A review joins by naming the batch in its opened event or its first verdict.
func (c *Client) OpenBatch(ctx context.Context, pipeline, batch string, opened events.BatchOpened) error {
	event, err := events.New(c.source, "", batch, &opened)
	if err != nil {
		return err
	}
	sum := sha256.Sum256(event.Data)
	event.ID = hex.EncodeToString(sum[:16])
	_, err = c.Send(ctx, pipeline, events.SenderPipeline, event)
	return err
}

// SealBatch says that no more reviews will join, so that the batch ends once those in it are decided.
func (c *Client) SealBatch(ctx context.Context, pipeline, batch string) error {
	return c.sendData(ctx, pipeline, events.SenderPipeline, batch, &events.BatchSealed{})
}

// WaitBatch returns a batch's summary once its last review is decided, or ctx's error.
func (c *Client) WaitBatch(ctx context.Context, pipeline, batch string) (*events.Batch, error) {
	if err := errors.Join(events.CheckPipeline(pipeline), events.CheckName("the batch id", batch)); err != nil {
		return nil, err
	}
	return first(follow[events.Batch](ctx, c, c.notices, c.ns.Batch(pipeline, batch), FromStart))
}

// BatchDecisions yields each decision of a batch that has ended, except those of erased reviews. An error ends it.
func (c *Client) BatchDecisions(ctx context.Context, batch *events.Batch) iter.Seq2[*events.Decision, error] {
	return func(yield func(*events.Decision, error) bool) {
		filter := c.ns.Filter("decision", batch.Pipeline)
		left := batch.Decided
		// Start a minute early, because the log and the decision stream may be on servers whose clocks differ.
		start, err := c.decisions.SequenceAt(ctx, filter, batch.OpenedAt.Add(-time.Minute))
		if err != nil {
			yield(nil, c.explain("read "+c.ns.DecisionStream(), err))
			return
		}
		for read, err := range c.decisions.Follow(ctx, filter, start) {
			if err == nil && read.Idle && left > 0 {
				err = c.checkMissingDecisions(ctx, batch, left)
				left = 0
			}
			for _, entry := range read.Entries {
				stored, err := readStored[events.Decision](entry)
				if err == nil && (stored.Data == nil || stored.Data.Batch != batch.Batch) {
					continue
				}
				left--
				if !yield(stored.Data, err) || err != nil {
					return
				}
			}
			if err != nil {
				yield(nil, c.explain("read the batch "+batch.Batch, err))
			}
			if err != nil || left <= 0 {
				return
			}
		}
	}
}

// checkMissingDecisions returns an error unless erasures explain why some of a batch's decisions are not stored. A
// notice of erasure does not name the batch, so every erasure in the pipeline since the batch opened is counted.
func (c *Client) checkMissingDecisions(ctx context.Context, batch *events.Batch, missing int) error {
	unexplained := missing
	for entry, err := range c.notices.Scan(ctx, c.ns.Filter("amended", batch.Pipeline), FromStart, math.MaxUint64) {
		if err != nil {
			return err
		}
		if stored, _ := readStored[events.Erased](entry); stored.Data != nil && stored.Data.At.After(batch.OpenedAt) {
			unexplained--
		}
	}
	if unexplained > 0 {
		return fmt.Errorf("%d of the batch's %d decisions are no longer stored", missing, batch.Decided)
	}
	return nil
}
