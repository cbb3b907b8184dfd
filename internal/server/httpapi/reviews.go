package httpapi

import (
	"net/http"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/server/view"
)

// reviewPage is part of a list. Next is the cursor of the page after it, and absent on the last.
type reviewPage struct {
	Reviews []view.Summary `json:"reviews"`
	Next    uint64         `json:"next,omitzero"`
}

func (c *call) role(name string) events.Role {
	return events.Role(c.word(name, string(events.RoleUser), string(events.RoleOwner),
		string(events.RoleImplementer), string(events.RoleSynthesizer), string(events.RoleVerifier)))
}

func (c *call) gate(name string) events.Gate {
	return events.Gate(c.word(name, string(events.GatePass), string(events.GateFail), string(events.GateNone)))
}

func (a *API) listReviews(c *call) error {
	const unfinished = "unfinished"
	q := consumer.Query{
		Pipeline: c.scope(), Batch: c.query.Get("batch"), Policy: events.Fold(c.query.Get("policy")), Outcome: c.query.Get("outcome"), Search: c.query.Get("search"),
		Gate: c.gate("gate"), Standing: c.gate("standing"),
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
	var page consumer.Page
	var err error
	if q.Pipeline == "" && len(c.token.Pipelines) > 0 {
		page, err = a.reader.ListIn(c.ctx, c.token.Pipelines, q)
	} else {
		page, err = a.reader.List(c.ctx, q)
	}
	return c.reply(reviewPage{lists.Map(page.Reviews, view.SummaryOf), page.Next}, err)
}

func (a *API) showReview(c *call) error {
	status, err := a.reader.Show(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, view.ReviewOf(status))
}

func (a *API) showFindings(c *call) error {
	status, err := a.reader.Show(c.ctx, c.pipeline, c.id)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, view.FindingsOf(status))
}

func (a *API) showReport(c *call) error {
	status, err := a.decided(c)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, report.Build(status.Decision))
}
