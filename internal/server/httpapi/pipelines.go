package httpapi

import (
	"net/http"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

type pipelineList struct {
	Pipelines []pipeline `json:"pipelines"`
}

type pipeline struct {
	Name string `json:"name"`
	// Events counts what the log has for it, refused events too.
	Events uint64 `json:"events"`
	// Settings are those of its next review, if it has any.
	Settings *events.Settings `json:"settings,omitzero"`
}

// listPipelines reads no event: the log has one subject for each pipeline and sender, and the server counts them.
func (a *API) listPipelines(c *call) error {
	log, err := a.js.Stream(c.ctx, a.ns.LogStream())
	if err != nil {
		return err
	}
	info, err := log.Info(c.ctx, jetstream.WithSubjectFilter(a.ns.String()+".log.*.*.>"))
	if err != nil {
		return err
	}
	configured, err := a.reader.AllSettings(c.ctx)
	if err != nil {
		return err
	}
	found := map[string]pipeline{}
	for _, version := range configured {
		found[version.Name] = pipeline{Name: version.Name, Settings: &version.Settings.Settings}
	}
	for subject, count := range info.State.Subjects {
		name := strings.Split(subject, ".")[3]
		found[name] = pipeline{name, found[name].Events + count, found[name].Settings}
	}
	var list pipelineList
	for _, name := range lists.SortedKeys(found) {
		if c.sees(name) && events.CheckPipeline(name) == nil {
			list.Pipelines = append(list.Pipelines, found[name])
		}
	}
	return c.json(http.StatusOK, list)
}
