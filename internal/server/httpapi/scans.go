package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/scorecard"
)

// This file has the routes that may read a pipeline's whole history. Each replies with JSON Lines.

// scan runs work within the limit on such requests. The reply begins with the first line that work writes.
func (a *API) scan(c *call, work func(context.Context, io.Writer) error) error {
	if !a.scans.TryAcquire(1) {
		return problemf(http.StatusTooManyRequests, "busy", "%d exports and other long reads are in progress, which is the limit; try again shortly", scansAtOnce)
	}
	defer a.scans.Release(1)
	ctx, release, err := a.startWait(c)
	if err != nil {
		return err
	}
	defer release()
	err = work(ctx, lineWriter{c})
	switch {
	case err == nil:
		_, err = lineWriter{c}.Write(nil)
	case c.status != 0:
		if ctx.Err() == nil {
			a.Logger.Warn("an HTTP reply was cut short", "route", c.r.Pattern, "error", err)
		}
		// Only a broken connection tells the client that the reply is incomplete.
		panic(http.ErrAbortHandler)
	}
	return err
}

type lineWriter struct{ *call }

func (w lineWriter) Write(data []byte) (int, error) {
	if w.status == 0 {
		w.w.Header().Set("Content-Type", "application/x-ndjson")
		w.begin(http.StatusOK)
	}
	return len(data), w.write(data)
}

// chosenPipelines returns the pipeline that the query names, or else the token's. It returns one empty name for all.
func (c *call) chosenPipelines() ([]string, error) {
	if name := c.query.Get("pipeline"); name != "" {
		return []string{name}, cmp.Or(c.mustSee(name), events.CheckPipeline(name))
	}
	if len(c.token.Pipelines) == 0 {
		return []string{""}, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(c.token.Pipelines))), nil
}

// time reads a parameter that must be absent or a time. Check c.queryErr afterwards.
func (c *call) time(name string) time.Time {
	text := c.query.Get(name)
	at, err := time.Parse(time.RFC3339, text)
	if err != nil && text != "" {
		c.queryErr = cmp.Or(c.queryErr, badRequest("%s is %.40q; give a time such as 2026-01-31T00:00:00Z", name, text))
	}
	return at
}

func (a *API) export(c *call) error {
	pipelines, err := c.chosenPipelines()
	if err != nil {
		return err
	}
	if len(pipelines) > 1 {
		return badRequest("a bundle holds one pipeline, or all; name one of %s", strings.Join(pipelines, ", "))
	}
	selection := audit.Selection{Pipeline: pipelines[0], Review: c.query.Get("review"), Since: c.time("since"), Until: c.time("until")}
	if err := cmp.Or(c.queryErr, selection.Check()); err != nil {
		return badRequest("%v", err)
	}
	return a.scan(c, func(ctx context.Context, w io.Writer) error {
		live, err := audit.OpenLive(ctx, a.Conn, a.ns, selection)
		if err != nil {
			return err
		}
		defer live.Close()
		_, err = audit.Export(ctx, w, live, a.Engine, nil)
		if errors.Is(err, audit.ErrNothing) {
			return problemf(http.StatusNotFound, "not_found", "%v", err)
		}
		return err
	})
}

// listBallots writes what the scorecard and the calibration are made from, with a line for each pipeline.
func (a *API) listBallots(c *call) error {
	selection := scorecard.Selection{Batch: c.query.Get("batch"), Since: c.time("since"), Limit: int(c.number("reviews", scorecard.DefaultLimit, 0, math.MaxInt32))}
	pipelines, err := c.chosenPipelines()
	if err := cmp.Or(err, c.queryErr); err != nil {
		return err
	}
	return a.scan(c, func(ctx context.Context, w io.Writer) error {
		for _, pipeline := range pipelines {
			selection.Pipeline = pipeline
			histories, err := scorecard.FromLog(ctx, a.reader, selection)
			if err != nil {
				return err
			}
			for _, history := range histories {
				if err := json.NewEncoder(w).Encode(history); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (a *API) batchDecisions(c *call) error {
	return a.scan(c, func(ctx context.Context, w io.Writer) error {
		batch, err := a.reader.Batch(ctx, c.pipeline, c.id)
		if err != nil {
			return err
		}
		if batch.Trigger == "" {
			return problemf(http.StatusNotFound, "undecided", "the batch has not ended; ask again once it has")
		}
		for decision, err := range a.client.BatchDecisions(ctx, batch) {
			if err == nil {
				err = json.NewEncoder(w).Encode(decision)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}
