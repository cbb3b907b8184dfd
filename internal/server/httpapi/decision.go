package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/server/view"
)

func (a *API) showDecision(c *call) error {
	format := cmp.Or(c.word("format", report.FormatJSON, report.FormatMarkdown, report.FormatText, report.FormatSARIF), report.FormatJSON)
	wait := c.wait()
	if c.queryErr != nil {
		return c.queryErr
	}
	var standing *client.Standing
	if wait > 0 {
		// The request counts against maxWaits until its reply is written, even if the wait ends sooner.
		held, release, err := a.startWait(c)
		if err != nil {
			return err
		}
		defer release()
		standing, err = a.await(held, c, wait)
		if err != nil {
			return err
		}
	}
	// Rebuild the review if the stored decision was truncated, or if the wait ended before the decision stream was read.
	if standing == nil || standing.Decision.Truncated {
		status, err := a.decided(c)
		if err != nil {
			return err
		}
		standing = view.WaitResult(status)
	}
	if later := standing.Superseded; later != nil {
		p := problemf(http.StatusConflict, "superseded", "the attempt %q has taken this one's place; ask for its decision", later.By)
		p.SupersededBy = later.By
		return p
	}
	// A decision never changes, so the gate after any override goes in a header.
	c.w.Header().Set("Gavel-Gate", string(standing.Gate()))
	var body bytes.Buffer
	if err := report.Write(&body, standing.Decision, report.Options{Format: format, Full: true}); err != nil {
		return err
	}
	return c.send(http.StatusOK, map[report.Format]string{
		report.FormatJSON: "application/json", report.FormatSARIF: "application/sarif+json",
		report.FormatMarkdown: "text/markdown; charset=utf-8", report.FormatText: "text/plain; charset=utf-8",
	}[format], body.Bytes())
}

// wait reads the parameter of that name. A bare number is seconds.
func (c *call) wait() time.Duration {
	text := cmp.Or(c.query.Get("wait"), "0")
	if _, err := strconv.ParseUint(text, 10, 32); err == nil {
		text += "s"
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait < 0 || wait > maxWait {
		c.queryErr = cmp.Or(c.queryErr, badRequest("wait is %.40q; give a time such as 60s, up to the limit of %s, and ask again to wait longer", text, events.Duration(maxWait)))
	}
	return wait
}

// await returns neither a decision nor an error if the time runs out.
func (a *API) await(held context.Context, c *call, wait time.Duration) (*client.Standing, error) {
	ctx, cancel := context.WithTimeout(held, wait)
	defer cancel()
	standing, err := a.client.WaitStanding(ctx, c.pipeline, c.id)
	switch {
	case err == nil:
		return standing, nil
	case held.Err() != nil:
		return nil, problemf(http.StatusServiceUnavailable, "stopping", "the service is stopping, or the token has changed; ask again shortly")
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, nil
	}
	return nil, err
}

// decided returns the review if it has its decision.
func (a *API) decided(c *call) (*aggregate.Status, error) {
	ctx, cancel := context.WithTimeout(c.ctx, callTimeout)
	defer cancel()
	if a.rebuilds.Acquire(ctx, 1) != nil {
		return nil, problemf(http.StatusTooManyRequests, "busy", "too many requests are waiting to read a review; try again shortly")
	}
	defer a.rebuilds.Release(1)
	status, err := a.reader.Show(ctx, c.pipeline, c.id)
	if err == nil && status.Decision == nil {
		err = problemf(http.StatusNotFound, "undecided", "the review has no decision yet, with %d of %d seats heard; ask again with ?wait=60s", status.Heard, status.Seats)
	}
	return status, err
}
