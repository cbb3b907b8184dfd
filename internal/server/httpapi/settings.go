package httpapi

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/server/view"
)

func (a *API) listSettings(c *call) error {
	all, err := a.reader.AllSettings(c.ctx)
	visible := lists.Filter(all, func(v consumer.PipelineVersion) bool { return c.sees(v.Name) })
	return c.reply(view.PipelineVersions{Versions: lists.Map(visible, view.PipelineVersionOf)}, err)
}

func (a *API) showSettingsHistory(c *call) error {
	history, err := a.reader.SettingsHistory(c.ctx, c.pipeline)
	return c.reply(view.PipelineHistoryOf(history), err)
}

func (a *API) showSettings(c *call) error {
	return c.replyVersion(a.reader.Settings(c.ctx, c.pipeline))
}

// putSettings sets a pipeline's settings. Without If-Match it only creates them, so that no client overwrites a change that it has not seen.
func (a *API) putSettings(c *call) error {
	version, err := c.ifMatch(0)
	if err != nil {
		return err
	}
	// The limit is on the settings as they are stored, and a body may be indented.
	body, err := c.body(4 * consumer.MaxSettingsBytes)
	if err != nil {
		return err
	}
	var settings config.PipelineJSON
	if err := settings.UnmarshalJSON(body); err != nil {
		return events.Invalid.Errorf("%v", err)
	}
	return c.replyVersion(a.admin(c).SetSettings(c.ctx, c.pipeline, aggregate.Pipeline(settings), version))
}

func (a *API) deleteSettings(c *call) error {
	version, err := c.ifMatch(consumer.AnyVersion)
	if err != nil {
		return err
	}
	return c.replyVersion(a.admin(c).DeleteSettings(c.ctx, c.pipeline, version))
}

func (a *API) admin(c *call) consumer.Admin {
	return consumer.Admin{Conn: a.Conn, Namespace: a.ns, By: cmp.Or(c.token.Person, c.token.Name), ForTeam: len(c.token.Pipelines) > 0}
}

// ifMatch returns the version in If-Match, or absent if there is none. It accepts a weak tag (W/), which a compressing proxy may send.
func (c *call) ifMatch(absent int) (int, error) {
	tag := strings.TrimSpace(c.r.Header.Get("If-Match"))
	switch tag {
	case "":
		return absent, nil
	case "*":
		return consumer.AnyVersion, nil
	}
	version, err := strconv.ParseUint(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`), 10, 31)
	if err != nil {
		return 0, badRequest(`If-Match is %.40q; give the ETag of the settings that you read, such as "3", or * to replace any`, tag)
	}
	return int(version), nil
}

func (c *call) replyVersion(version consumer.PipelineVersion, err error) error {
	if err != nil {
		return err
	}
	if version.Source == consumer.SourceAdmin {
		c.w.Header().Set("ETag", strconv.Quote(strconv.Itoa(version.Version)))
	}
	return c.json(http.StatusOK, view.PipelineVersionOf(version))
}
