package httpapi

import (
	"net/http"

	"github.com/gavel/gavel/internal/publish"
)

type publisherList struct {
	Publishers []publish.Status `json:"publishers"`
}

type parkedList struct {
	Parked []publish.Parked `json:"parked"`
	// More says that only the oldest are listed.
	More bool `json:"more"`
}

// needAll is for what belongs to no one pipeline, and may speak of any.
func (c *call) needAll() error {
	if len(c.token.Pipelines) == 0 {
		return nil
	}
	return forbidden("publishers serve every pipeline, and the token %s is only for some", c.token.Name)
}

func (a *API) listPublishers(c *call) error {
	if err := c.needAll(); err != nil {
		return err
	}
	statuses, err := a.publishers.Statuses(c.ctx)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, publisherList{statuses})
}

func (a *API) listParked(c *call) error {
	if err := c.needAll(); err != nil {
		return err
	}
	parked, err := a.publishers.OldestParked(c.ctx, c.r.PathValue("publisher"), maxPage+1)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, parkedList{parked[:min(len(parked), maxPage)], len(parked) > maxPage})
}
