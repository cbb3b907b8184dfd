package httpapi

import (
	"net/http"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

// reviewPage is part of a list. Next is the cursor of the page after it, and absent on the last.
type reviewPage struct {
	Reviews []aggregate.Summary `json:"reviews"`
	Next    uint64              `json:"next,omitzero"`
}

func (c *call) role(name string) events.Role {
	return events.Role(c.word(name, string(events.RoleUser), string(events.RoleOwner),
		string(events.RoleImplementer), string(events.RoleSynthesizer), string(events.RoleVerifier)))
}

func (a *API) listReviews(c *call) error {
	const unfinished = "unfinished"
	q := consumer.Query{
		Pipeline: c.scope(), Batch: c.query.Get("batch"), Policy: events.Fold(c.query.Get("policy")), Outcome: c.query.Get("outcome"), Search: c.query.Get("search"),
		Gate:     events.Gate(c.word("gate", string(events.GatePass), string(events.GateFail), string(events.GateNone))),
		Degraded: c.word("degraded", "true") != "", Waiting: c.role("waiting"), Limit: c.limit(), Cursor: c.sequence("cursor"),
	}
	phase := c.word("phase", string(aggregate.Open), string(aggregate.Consulting), string(aggregate.FollowingUp), string(aggregate.Finished), unfinished)
	q.Unfinished = phase == unfinished
	if !q.Unfinished {
		q.Phase = aggregate.Phase(phase)
	}
	if c.queryErr != nil {
		return c.queryErr
	}
	page, err := a.reader.List(c.ctx, q)
	if err != nil {
		return err
	}
	visible := slices.DeleteFunc(page.Reviews, func(s aggregate.Summary) bool { return !c.sees(s.Pipeline) })
	return c.json(http.StatusOK, reviewPage{visible, page.Next})
}

func (a *API) showReview(c *call) error {
	return c.reply(a.reader.Show(c.ctx, c.pipeline, c.id))
}

func (a *API) showReport(c *call) error {
	status, err := a.decided(c)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, report.Build(status.Decision))
}
