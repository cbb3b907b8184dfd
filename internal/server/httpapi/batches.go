package httpapi

import (
	"net/http"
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
	if c.bad != nil {
		return c.bad
	}
	batches, err := a.reader.Batches(c.ctx, c.scope())
	if err != nil {
		return err
	}
	batches = slices.DeleteFunc(batches, func(b *events.Batch) bool { return !c.sees(b.Pipeline) })
	return c.json(http.StatusOK, batchList{batches[:min(len(batches), limit)], len(batches) > limit})
}

func (a *API) showBatch(c *call) error {
	batch, err := a.reader.Batch(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, batch)
}
