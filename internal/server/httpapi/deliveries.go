package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/publish"
)

// retryWait is how long a reply waits for retries. They go on after it.
const retryWait = 5 * time.Second

// deliveryResult is what came of acting on a publisher.
type deliveryResult struct {
	// Asked counts the parked events that were acted on, and Left those of them that are still parked.
	Asked int    `json:"asked"`
	Left  int    `json:"left"`
	Text  string `json:"text"`
}

// chosenParked returns the parked events that the parameter event names, or all if it is absent.
func (a *API) chosenParked(c *call) ([]publish.Parked, error) {
	parked, err := a.publishers.Parked(c.ctx, c.r.PathValue("publisher"))
	ids := c.query["event"]
	if err != nil || len(ids) == 0 {
		return parked, err
	}
	parked = slices.DeleteFunc(parked, func(p publish.Parked) bool { return !slices.Contains(ids, p.ID) })
	if len(parked) == 0 {
		return nil, problemf(http.StatusNotFound, "not_found", "no such event is parked; it may have been delivered or discarded meanwhile")
	}
	return parked, nil
}

// retryPublisher does what `gavel publishers retry` does.
func (a *API) retryPublisher(c *call) error {
	asked, err := a.chosenParked(c)
	if err != nil {
		return err
	}
	woken := a.publishers.Wake(c.ctx, c.r.PathValue("publisher"))
	switch {
	case woken != nil && !errors.Is(woken, publish.ErrNotFailing):
		return woken
	case len(asked) == 0 && woken == nil:
		return c.json(http.StatusOK, deliveryResult{Text: "The publisher has been told to try again now."})
	case len(asked) == 0:
		return c.json(http.StatusOK, deliveryResult{Text: "There is nothing to retry."})
	}
	if err := a.publishers.Retry(c.ctx, asked); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(c.ctx, retryWait)
	defer cancel()
	_, _ = a.publishers.Await(brief, asked) // ignore the error: stillParked reads the result
	left, err := a.stillParked(c, asked)
	text := fmt.Sprintf("Delivered %d of %d.", len(asked)-len(left), len(asked))
	if slices.ContainsFunc(left, func(p publish.Parked) bool { return p.Retrying }) {
		text += " The retry goes on."
	}
	return c.reply(deliveryResult{len(asked), len(left), text}, err)
}

func (a *API) stillParked(c *call, asked []publish.Parked) ([]publish.Parked, error) {
	ids := map[string]bool{}
	for _, p := range asked {
		ids[p.ID] = true
	}
	parked, err := a.publishers.Parked(c.ctx, c.r.PathValue("publisher"))
	return slices.DeleteFunc(parked, func(p publish.Parked) bool { return !ids[p.ID] }), err
}

func (a *API) skipDelivery(c *call) error {
	err := a.publishers.Skip(c.ctx, c.r.PathValue("publisher"))
	if errors.Is(err, publish.ErrNotFailing) {
		return events.Late.Errorf("%v, so there is nothing to skip", err)
	}
	return c.reply(deliveryResult{Text: "The publisher has been told to park this delivery and go on."}, err)
}

func (a *API) discardParked(c *call) error {
	if !c.query.Has("event") {
		return badRequest("name each parked event to discard in a parameter event")
	}
	asked, err := a.chosenParked(c)
	if err != nil {
		return err
	}
	if err := a.publishers.Discard(c.ctx, asked); err != nil {
		return err
	}
	left, err := a.stillParked(c, asked)
	return c.reply(deliveryResult{len(asked), len(left), fmt.Sprintf("Discarded %d of %d.", len(asked)-len(left), len(asked))}, err)
}
