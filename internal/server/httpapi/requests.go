package httpapi

import (
	"net/http"

	"github.com/gavel/gavel/internal/agent/inbox"
)

type requestList struct {
	Requests []inbox.Waiting `json:"requests"`
	// More says that the limit left some out.
	More bool `json:"more"`
}

func (a *API) listRequests(c *call) error {
	limit := c.limit()
	filter := inbox.Filter{Review: c.query.Get("review"), Limit: limit + 1}
	for _, word := range c.query["role"] {
		c.query.Set("role", word)
		if role := c.role("role"); role != "" {
			filter.Roles = append(filter.Roles, role)
		}
	}
	if c.queryErr != nil {
		return c.queryErr
	}
	// Filtering afterwards would let the requests of other pipelines use the limit up.
	pipelines := []string(c.token.Pipelines)
	if c.pipeline != "" || len(pipelines) == 0 {
		pipelines = []string{c.pipeline}
	}
	var all []inbox.Waiting
	for _, filter.Pipeline = range pipelines {
		waiting, err := a.inbox.Pending(c.ctx, filter)
		if err != nil {
			return err
		}
		all = append(all, waiting...)
		if len(all) > limit {
			break
		}
	}
	return c.json(http.StatusOK, requestList{all[:min(len(all), limit)], len(all) > limit})
}
