package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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

func (p *Person) check(earlier []Person) error {
	switch {
	case p.Name == "":
		return errors.New("name is missing; give the name that the person answers under")
	case slices.ContainsFunc(earlier, func(other Person) bool { return events.Fold(other.Name) == events.Fold(p.Name) }):
		return fmt.Errorf("name %q is listed twice; join the two entries", p.Name)
	}
	return cmp.Or(events.CheckName("name", p.Name),
		At(checkNames(p.Roles, checkRole), "roles"), At(checkNames(p.Pipelines, events.CheckPipeline), "pipelines"))
}
