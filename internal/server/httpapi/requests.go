package httpapi

import (
	"net/http"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/server/view"
)

type requestList struct {
	Requests []view.Request `json:"requests"`
	// More says that the limit left some out.
	More bool `json:"more"`
	// Next is when the first review that was left out was opened, in microseconds.
	Next int64 `json:"next,omitzero"`
}

func (a *API) listRequests(c *call) error {
	limit := c.limit()
	filter := inbox.Filter{
		Pipeline: c.scope(), Among: c.token.Pipelines, Review: c.query.Get("review"),
		From: time.UnixMicro(int64(c.sequence("cursor"))), Limit: limit + 1,
	}
	for _, word := range c.query["role"] {
		c.query.Set("role", word)
		if role := c.role("role"); role != "" {
			filter.Roles = append(filter.Roles, role)
		}
	}
	if c.queryErr != nil {
		return c.queryErr
	}
	waiting, err := a.inbox.Pending(c.ctx, filter)
	if err != nil {
		return err
	}
	list := requestList{Requests: lists.Map(waiting[:min(len(waiting), limit)], view.RequestOf), More: len(waiting) > limit}
	if list.More {
		list.Next = waiting[limit].OpenedAt.UnixMicro()
	}
	return c.json(http.StatusOK, list)
}

type answerList struct {
	Items []inbox.Result `json:"items"`
}

func (a *API) showAnswers(c *call) error {
	request := c.query.Get("request")
	items := c.query["item"]
	if request == "" || len(items) == 0 || len(items) > maxPage {
		return badRequest("give the parameter request, and the parameter item for each of up to %d of its items", maxPage)
	}
	status, err := a.reader.Show(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, answerList{lists.Map(items, func(item string) inbox.Result { return inbox.ResultOf(status, request, item) })})
}

type answerReceipt struct {
	events.Receipt
	Items []inbox.Result `json:"items,omitempty"`
}

// replyToAnswer replies once an answer has been sent. If the answer was too late, a token with read access is told who answered first, and how.
func (a *API) replyToAnswer(c *call, answer *events.Answer, receipt events.Receipt, err error) error {
	key := aggregate.Key{Pipeline: c.pipeline, Review: c.id}
	if inbox.IsLate(err) && c.token.Grants(config.Read) {
		return a.inbox.ExplainLate(c.ctx, key, answer, err)
	}
	if err != nil {
		return err
	}
	// The answer is accepted even if the review cannot be read. The receipt then does not say which items counted.
	results, err := a.inbox.Receipt(c.ctx, key, answer)
	if err != nil {
		a.Logger.Warn("cannot read an answer back", "pipeline", c.pipeline, "review", c.id, "error", err)
	}
	for i, r := range results {
		// Other people's answers are only for a token that may read.
		if !r.Counted && !r.Waiting && !c.token.Grants(config.Read) {
			results[i] = inbox.Result{Item: r.Item, Text: "Your answer for " + r.Item + " did not count."}
		}
	}
	return c.json(http.StatusAccepted, answerReceipt{receipt, results})
}
