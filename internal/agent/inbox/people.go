package inbox

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ErrNotListed says that the config file's people do not let someone give an answer.
var ErrNotListed = errors.New("may not answer")

// HumanRoles are those whose requests an inbox shows by default.
func HumanRoles() []events.Role {
	return []events.Role{events.RoleUser, events.RoleOwner, events.RoleVerifier}
}

// Person is one entry of the config file's people.
type Person struct {
	// Name is what the log records as "by".
	Name string
	// Slack is the person's member id, such as U012AB3CD.
	Slack string
	// Roles defaults to user and owner, and Pipelines to all.
	Roles     []events.Role
	Pipelines []string
}

// People are those who may answer.
type People []Person

// PeopleOf returns the people whom a configuration lists.
func PeopleOf(c *config.Config) (people People) {
	for _, p := range c.People {
		person := Person{Name: p.Name, Slack: p.Slack, Pipelines: p.Pipelines}
		person.Roles = lists.Map(p.Roles, func(role string) events.Role { return events.Role(events.Fold(role)) })
		people = append(people, person)
	}
	return people
}

// Check returns ErrNotListed unless someone of this name may answer for a role in a pipeline, or nobody is listed.
func (people People) Check(name, pipeline string, role events.Role) error {
	if len(people) == 0 || slices.ContainsFunc(people, func(p Person) bool {
		return events.Fold(p.Name) == events.Fold(name) && p.takes(pipeline, role)
	}) {
		return nil
	}
	return fmt.Errorf("%.80q %w for the %s in %s; those who may are listed under people in the config file", name, ErrNotListed, role, pipeline)
}

// InSlack returns the name of the person with a Slack member id, or "".
func (people People) InSlack(id string) string {
	for _, p := range people {
		if id != "" && p.Slack == id {
			return p.Name
		}
	}
	return ""
}

func (p Person) takes(pipeline string, role events.Role) bool {
	if len(p.Roles) == 0 {
		// A verifier can open a gate, so that role is never implied.
		p.Roles = []events.Role{events.RoleUser, events.RoleOwner}
	}
	return slices.Contains(p.Roles, role) && (len(p.Pipelines) == 0 || slices.Contains(p.Pipelines, pipeline))
}
