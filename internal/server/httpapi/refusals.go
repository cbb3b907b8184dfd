package httpapi

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/server/view"
)

type refusalPage struct {
	Refusals []refusal `json:"refusals"`
	Next     uint64    `json:"next,omitzero"`
}

type refusal struct {
	events.Refusal
	consumer.Target
	// Time is when the refused event was stored.
	Time  time.Time  `json:"time"`
	Cause view.Badge `json:"cause"`

	// notice is the sequence in the stream of notices, which is what a cursor names.
	notice uint64
}

func (a *API) listRefusals(c *call) error {
	limit := c.limit()
	cursor := c.sequence("cursor")
	batch := c.query.Get("batch")
	if c.queryErr != nil {
		return c.queryErr
	}
	// A refusal does not name its batch, so to filter by batch, read the largest page and filter it afterwards.
	read := limit
	if batch != "" {
		read = maxPage
	}
	page, err := a.latestRefusals(c, cursor, read)
	if err == nil {
		err = a.addTargets(c, page.Refusals)
	}
	if err != nil {
		return err
	}
	page.Refusals = slices.DeleteFunc(page.Refusals, func(r refusal) bool { return batch != "" && r.Batch != batch })
	page.cut(limit)
	return c.json(http.StatusOK, page)
}

// cut leaves what is past the limit to the next page.
func (p *refusalPage) cut(limit int) {
	if len(p.Refusals) > limit {
		p.Next = p.Refusals[limit].notice
		p.Refusals = p.Refusals[:limit]
	}
}

func (a *API) addTargets(c *call, list []refusal) error {
	targets, err := a.reader.Targets(c.ctx, lists.Map(list, func(r refusal) events.Refusal { return r.Refusal }))
	if err != nil {
		return err
	}
	for i, target := range targets {
		list[i].Target = target
	}
	return nil
}

// latestRefusals returns refusals, latest first. A stream can only be read forwards, so it steps back in growing
// windows. After a fixed number of windows it stops, even if the page is not full.
func (a *API) latestRefusals(c *call, cursor uint64, limit int) (page refusalPage, err error) {
	const widestWindow, mostWindows = 16 << 10, 16
	filter := a.ns.Filter("refused", c.scope())
	last, err := a.notices.SequenceOfLast(c.ctx, filter)
	if err != nil {
		return page, err
	}
	stream, err := a.js.Stream(c.ctx, a.ns.NoticeStream())
	if err != nil {
		return page, err
	}
	low := max(stream.CachedInfo().State.FirstSeq, 1)
	high := min(cmp.Or(cursor, last), last)
	for i := 0; i < mostWindows && high >= low && len(page.Refusals) <= limit; i++ {
		start := high - min(uint64(2*limit)<<i, widestWindow, high-low)
		found, err := c.scanRefusals(a.notices, filter, start, high)
		if err != nil {
			return page, err
		}
		slices.Reverse(found)
		page.Refusals = append(page.Refusals, found...)
		high = start - 1
	}
	if high >= low {
		page.Next = high
	}
	page.cut(limit)
	return page, nil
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
			r.Cause = view.CauseOf(r.Code)
			found = append(found, r)
		}
	}
	return found, nil
}
