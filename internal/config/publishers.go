package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// Publisher carries events to one place. It has exactly one of `slack`, `webhook`, `blob` and `sql`.
type Publisher struct {
	// Name is letters, digits, `-` and `_`. Its progress is kept under it, so a new name is a new publisher.
	Name string `yaml:"name"`
	// Events lists the kinds to carry: `decision` (the default), `request`, `closed`, `override`, `dismissal`, `batch` and `erasure`.
	// A publisher of decisions also gets their overrides. Slack gets a batch's summary in place of the batch's decisions.
	Events Names `yaml:"events"`
	// Pipelines keeps only the events of these pipelines.
	Pipelines Names `yaml:"pipelines"`
	// Outcomes keeps only the decisions with one of these outcomes.
	Outcomes Names `yaml:"outcomes"`
	// Gates keeps only the decisions and closed reviews with one of these gates: `pass`, `fail` or `none`.
	Gates Names `yaml:"gates"`
	// Degraded keeps only the decisions that are degraded, or only those that are not.
	Degraded *bool `yaml:"degraded"`
	// Backfill starts a new publisher at the oldest retained event. The default is true for `blob` and `sql`, and false for the others.
	Backfill *bool `yaml:"backfill"`
	// Slack posts to a channel.
	Slack *Slack `yaml:"slack"`
	// Webhook posts each event as a CloudEvent.
	Webhook *Webhook `yaml:"webhook"`
	// Blob keeps each event as a file.
	Blob *Blob `yaml:"blob"`
	// SQL writes each decision to a database.
	SQL *SQL `yaml:"sql"`
}

// checkPublishers checks the settings that all publishers share. destinations.Check checks each destination's own.
func (c *Config) checkPublishers() error {
	return checkList(c.Publishers, func(p *Publisher, earlier []Publisher) error {
		if slices.ContainsFunc(earlier, func(other Publisher) bool { return strings.EqualFold(other.Name, p.Name) }) {
			return fmt.Errorf("name %q is taken by an earlier publisher; choose another", p.Name)
		}
		return cmp.Or(At(checkNames(p.Pipelines, events.CheckPipeline), "pipelines"), At(p.checkButtons(c.People), "slack"))
	})
}

// checkButtons refuses a Slack publisher whose buttons could never be used.
func (p *Publisher) checkButtons(people []Person) error {
	switch {
	case p.Slack == nil || p.Slack.AppToken == "":
		return nil
	case p.Slack.Token == "":
		return errors.New("app_token needs a token and a channel in place of webhook_url, to update messages with")
	case !slices.ContainsFunc(p.Events, func(name string) bool { return events.Fold(name) == "request" }):
		return errors.New("app_token puts buttons on requests; add request to this publisher's events")
	case !slices.ContainsFunc(people, func(person Person) bool { return person.Slack != "" }):
		return errors.New("app_token lets only listed users answer; list them under people, as in {name: NAME, slack: U012AB3CD}")
	}
	return nil
}
