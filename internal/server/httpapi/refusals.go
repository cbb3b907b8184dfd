package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

type refusalPage struct {
	Refusals []refusal `json:"refusals"`
	Next     uint64    `json:"next,omitzero"`
}

type refusal struct {
	events.Refusal
	// Time is when the refused event was stored.
	Time time.Time `json:"time"`

	notice uint64
}

// listRefusals gives the latest first. A stream reads only forwards, so it goes
// back in growing windows, and gives up with a short page before it has read much.
func (a *API) listRefusals(c *call) error {
	const widestWindow, mostWindows = 16 << 10, 16
	limit := c.limit()
	cursor := c.sequence("cursor")
	if c.queryErr != nil {
		return c.queryErr
	}
	notices := logreader.Open(a.js, a.ns.NoticeStream())
	filter := a.ns.Filter("refused", c.scope())
	last, err := notices.Last(c.ctx, filter)
	if err != nil && !errors.Is(err, logreader.ErrNotFound) {
		return err
	}
	stream, err := a.js.Stream(c.ctx, a.ns.NoticeStream())
	if err != nil {
		return err
	}
	low, high := max(stream.CachedInfo().State.FirstSeq, 1), min(cmp.Or(cursor, last.Sequence), last.Sequence)
	var page refusalPage
	for i := 0; i < mostWindows && high >= low && len(page.Refusals) <= limit; i++ {
		start := high - min(uint64(2*limit)<<i, widestWindow, high-low)
		found, err := c.scanRefusals(notices, filter, start, high)
		if err != nil {
			return err
		}
		slices.Reverse(found)
		page.Refusals = append(page.Refusals, found...)
		high = start - 1
	}
	if len(page.Refusals) > limit {
		page.Next = page.Refusals[limit].notice
		page.Refusals = page.Refusals[:limit]
	} else if high >= low {
		page.Next = high
	}
	return c.json(http.StatusOK, page)
}

func (c *call) scanRefusals(notices *logreader.Stream, filter string, start, end uint64) (found []refusal, err error) {
	for entry, err := range notices.Scan(c.ctx, filter, start, end) {
		if err != nil {
			return nil, err
		}
		var event events.Event
		r := refusal{notice: entry.Sequence}
		if event.UnmarshalJSON(entry.Body) == nil && event.DataAs(&r.Refusal) == nil && c.sees(r.Pipeline) {
			r.Time = event.Time
			found = append(found, r)
		}
	}
	return found, nil
}
