package inbox

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ErrNotListed says that the configuration's list of people does not let someone answer.
var ErrNotListed = errors.New("may not answer")

// HumanRoles are those whose requests an inbox shows by default.
func HumanRoles() []events.Role {
	return []events.Role{events.RoleUser, events.RoleOwner, events.RoleVerifier}
}

// People are those who may answer.
type People []config.Person

// Check returns ErrNotListed unless someone of this name may answer for a role in a pipeline, or nobody is listed.
func (people People) Check(name, pipeline string, role events.Role) error {
	if len(people) == 0 || slices.ContainsFunc(people, func(p config.Person) bool {
		return events.Fold(p.Name) == events.Fold(name) && takes(p, pipeline, role)
	}) {
		return nil
	}
	return fmt.Errorf("%.80q %w for the %s in %s; those who may are listed under people in the config file", name, ErrNotListed, role, pipeline)
}

// InSlack returns the name of the person with a Slack member id, or "".
func (people People) InSlack(id string) string {
	return lists.Find(people, func(p config.Person) bool { return id != "" && p.Slack == id }).Name
}

func takes(p config.Person, pipeline string, role events.Role) bool {
	if len(p.Roles) == 0 {
		// A verifier can make a gate pass, so that role must be listed explicitly.
		p.Roles = config.Names{string(events.RoleUser), string(events.RoleOwner)}
	}
	return slices.Contains(lists.Map(p.Roles, events.Fold), string(role)) && (len(p.Pipelines) == 0 || slices.Contains(p.Pipelines, pipeline))
}
