package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/lib/lists"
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
	return c.json(http.StatusOK, batchList{lists.Map(batches[:min(len(batches), limit)], view.BatchOf), len(batches) > limit})
}

func (a *API) showBatch(c *call) error {
	b, err := a.reader.Batch(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, view.BatchOf(b))
}

// compareBatch gives what `gavel wait --batch --baseline` prints.
func (a *API) compareBatch(c *call) error {
	limits := batch.Limits{NoRegression: c.word("no_regression", "true", "false") == "true", MaxDrop: c.share("max_drop")}
	minPass := cmp.Or(c.share("min_pass"), new(limits.DefaultMinPass()))
	baseline := c.query.Get("baseline")
	if events.CheckName("baseline", baseline) != nil || baseline == c.id && limits.Any() {
		return badRequest("give the id of an earlier batch as baseline")
	}
	if c.queryErr != nil {
		return c.queryErr
	}
	later, err := a.endedBatch(c, c.id)
	if err != nil {
		return err
	}
	earlier, err := a.endedBatch(c, baseline)
	if err != nil {
		return err
	}
	comparison, err := batch.Compare(c.ctx, a.client, earlier, later)
	if err != nil {
		return err
	}
	result := batch.Judge(later, *minPass)
	result.Against(comparison, limits)
	return c.json(http.StatusOK, view.ComparisonOf(result))
}

// showBatchCosts reads every decision of the batch, since its summary has no usage.
func (a *API) showBatchCosts(c *call) error {
	ended, err := a.endedBatch(c, c.id)
	if err != nil {
		return err
	}
	sum := view.NewBatchCosts(ended)
	for decision, err := range a.client.BatchDecisions(c.ctx, ended) {
		if err != nil {
			return err
		}
		sum.Add(decision)
	}
	return c.json(http.StatusOK, struct {
		Costs *view.Costs `json:"costs,omitempty"`
	}{sum.Costs()})
}

func (a *API) endedBatch(c *call, id string) (*events.Batch, error) {
	b, err := a.reader.Batch(c.ctx, c.pipeline, id)
	if err == nil && b.Trigger == "" {
		return nil, problemf(http.StatusConflict, "not_ended", "the batch %q has not ended; ask again when it has", id)
	}
	return b, err
}

// share reads a parameter that must be absent or from 0 to 1. Check c.queryErr afterwards.
func (c *call) share(name string) *float64 {
	if !c.query.Has(name) {
		return nil
	}
	value, err := strconv.ParseFloat(c.query.Get(name), 64)
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		c.queryErr = cmp.Or(c.queryErr, badRequest("%s is %.40q; give a share from 0 to 1, such as 0.05", name, c.query.Get(name)))
	}
	return &value
}
