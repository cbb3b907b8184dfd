package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gavel/gavel/events"
)

// Person is someone who may answer requests.
type Person struct {
	// Name is what the log records as the author of an answer.
	Name string `yaml:"name"`
	// Slack is the person's member id, such as `U012AB3CD`, for answering with buttons.
	Slack string `yaml:"slack"`
	// Roles are those that the person answers for. The default is `user` and `owner`.
	Roles Names `yaml:"roles"`
	// Pipelines are those in which the person answers. The default is all.
	Pipelines Names `yaml:"pipelines"`
}

func (c *Config) checkPeople() error {
	for i, p := range c.People {
		err := cmp.Or(events.CheckName("name", p.Name),
			At(checkEach(p.Roles, checkRole), "roles"), At(checkEach(p.Pipelines, events.CheckPipeline), "pipelines"))
		switch {
		case p.Name == "":
			err = errors.New("name is missing; give the name that the person answers under")
		case slices.ContainsFunc(c.People[:i], func(other Person) bool { return events.Fold(other.Name) == events.Fold(p.Name) }):
			err = fmt.Errorf("name %q is listed twice; join the two entries", p.Name)
		}
		if err != nil {
			return At(err, strconv.Itoa(i))
		}
	}
	return nil
}

// checkButtons refuses a Slack publisher whose buttons could never be used.
func (c *Config) checkButtons() error {
	for i, p := range c.Publishers {
		var problem string
		switch {
		case p.Slack == nil || p.Slack.AppToken == "":
			continue
		case p.Slack.Token == "":
			problem = "app_token needs a token and a channel in place of webhook_url, to update messages with"
		case !slices.ContainsFunc(p.Events, func(name string) bool { return events.Fold(name) == "request" }):
			problem = "app_token puts buttons on requests; add request to this publisher's events"
		case !slices.ContainsFunc(c.People, func(p Person) bool { return p.Slack != "" }):
			problem = "app_token lets only listed users answer; list them under people, as in {name: NAME, slack: U012AB3CD}"
		default:
			continue
		}
		return At(errors.New(problem), strconv.Itoa(i), "slack")
	}
	return nil
}
