package httpapi

import (
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/server/view"
)

type publisherList struct {
	Publishers []view.Publisher `json:"publishers"`
}

type parkedList struct {
	Parked []publish.Parked `json:"parked"`
	// More says that only the oldest are listed.
	More bool `json:"more"`
}

func (a *API) listPublishers(c *call) error {
	statuses, err := a.publishers.Statuses(c.ctx)
	return c.reply(publisherList{lists.Map(statuses, view.PublisherOf)}, err)
}

func (a *API) listParked(c *call) error {
	parked, err := a.publishers.OldestParked(c.ctx, c.r.PathValue("publisher"), maxPage+1)
	return c.reply(parkedList{parked[:min(len(parked), maxPage)], len(parked) > maxPage}, err)
}
