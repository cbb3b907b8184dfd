package httpapi

import (
	"slices"

	"github.com/gavel/gavel/events"
)

type batchList struct {
	Batches []*events.Batch `json:"batches"`
	// More says that the limit left older ones out.
	More bool `json:"more"`
}

func (a *API) listBatches(c *call) error {
	limit := c.limit()
	if c.queryErr != nil {
		return c.queryErr
	}
	batches, err := a.reader.Batches(c.ctx, c.scope())
	batches = slices.DeleteFunc(batches, func(b *events.Batch) bool { return !c.sees(b.Pipeline) })
	return c.reply(batchList{batches[:min(len(batches), limit)], len(batches) > limit}, err)
}

func (a *API) showBatch(c *call) error {
	return c.reply(a.reader.Batch(c.ctx, c.pipeline, c.id))
}
