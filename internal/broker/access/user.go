// Package access turns a list of users into NATS accounts.
//
// Gavel's streams are in an account of their own. Each user gets another account, which imports only what its
// roles need. Permissions within one account would not be enough: the server publishes an acknowledgement to
// whatever reply subject a sender names, even the subject of a decision or a tick.
package access

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nats-io/nkeys"

	"github.com/gavel/gavel/events"
)

// Role is a set of gavel's subjects that a user may use. Each events.Role that answers requests is also a Role.
type Role string

// The roles.
const (
	Judge      Role = "judge"
	Pipeline   Role = "pipeline"
	Subscriber Role = "subscriber"
	Authority  Role = "authority"
	Admin      Role = "admin"
	Auditor    Role = "auditor"
	Worker     Role = "worker"
)

// User is one NATS credential.
type User struct {
	Name string
	// A user has a Password or an NKey, which is a public key, but not both.
	Password, NKey string
	Roles          []Role
	// Pipelines lists the pipelines that the user may use. Nil means all.
	Pipelines []string
	// As is the judge or the person for whom it speaks, if that is not Name.
	As string
}

func (u *User) has(role Role) bool { return slices.Contains(u.Roles, role) }

var userName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// Check validates a user, and checks that it does not clash with the earlier users. Its errors never quote a secret.
func (u *User) Check(earlier []User) error {
	const shortestPassword = 16
	switch {
	case !userName.MatchString(u.Name):
		return errors.New("name must be up to 64 letters, digits, dots, - and _, such as ci")
	case slices.ContainsFunc(earlier, func(other User) bool { return other.label() == u.label() }):
		return fmt.Errorf("name %q is the same as an earlier user's, if case and punctuation are ignored; choose another", u.Name)
	case u.Password != "" && u.NKey != "":
		return errors.New("give a password or an nkey, not both")
	case u.Password != "" && (len(u.Password) < shortestPassword || strings.ContainsFunc(u.Password, func(c rune) bool { return c < ' ' || c > '~' })):
		return fmt.Errorf("password needs at least %d ASCII characters; make one with `openssl rand -hex 24`", shortestPassword)
	case u.NKey != "" && !nkeys.IsValidPublicUserKey(u.NKey):
		return errors.New("nkey is not a user's public key, which starts with U; the seed stays with the client")
	case u.NKey != "" && slices.ContainsFunc(earlier, func(other User) bool { return other.NKey == u.NKey }):
		return errors.New("an earlier user has the same nkey; give each user its own")
	case u.Pipelines != nil && len(u.Pipelines) == 0:
		return errors.New("pipelines is empty; name them, or leave the key out for all")
	}
	for _, name := range u.Pipelines {
		if err := events.CheckPipeline(name); err != nil {
			return err
		}
	}
	return u.checkRoles()
}

func (u *User) checkRoles() error {
	const choices = "judge, pipeline, subscriber, authority, owner, user, implementer, synthesizer, verifier, admin, auditor and worker"
	if len(u.Roles) == 0 {
		return errors.New("roles is missing; choose from " + choices)
	}
	for _, role := range u.Roles {
		if !events.Role(role).Valid() && !slices.Contains([]Role{Pipeline, Subscriber, Authority, Admin, Auditor, Worker}, role) {
			return fmt.Errorf("roles has %.40q; choose from %s", role, choices)
		}
	}
	switch {
	case u.has(Worker) && (len(u.Roles) > 1 || u.Pipelines != nil):
		return errors.New("a worker may do everything in every pipeline; give it no other role and no pipelines")
	case u.has(Auditor) && len(u.Roles) == 1 && u.Pipelines != nil:
		return errors.New("an auditor reads every pipeline; for some only, use the role subscriber or an HTTP token")
	case u.has(Judge):
		return events.CheckJudge(u.speaker())
	case u.has(Authority):
		return events.CheckName("as", u.speaker())
	case u.As != "":
		return errors.New("as names a judge or an authority; add one of those roles, or leave it out")
	}
	return nil
}

func (u *User) speaker() string {
	if u.As != "" {
		return strings.TrimSpace(u.As)
	}
	return u.Name
}

// label returns the user's name in the form used in account names and environment variables, such as CI_BOT for ci-bot.
func (u *User) label() string {
	return strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(u.Name))
}
