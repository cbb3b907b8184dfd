package httpapi

import (
	"net/http"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/server/view"
)

type batchList struct {
	Batches []view.Batch `json:"batches"`
	// More says that the limit left older ones out.
	More bool `json:"more"`
}

func (a *API) listBatches(c *call) error {
	limit := c.limit()
	if c.queryErr != nil {
		return c.queryErr
	}
	batches, err := a.reader.Batches(c.ctx, c.scope())
	if err != nil {
		return err
	}
	batches = slices.DeleteFunc(batches, func(b *events.Batch) bool { return !c.sees(b.Pipeline) })
	list := batchList{More: len(batches) > limit}
	for _, b := range batches[:min(len(batches), limit)] {
		list.Batches = append(list.Batches, view.BatchOf(b))
	}
	return c.json(http.StatusOK, list)
}

func (a *API) showBatch(c *call) error {
	b, err := a.reader.Batch(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, view.BatchOf(b))
}
