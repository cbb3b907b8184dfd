package config

import (
	"errors"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/lib/lists"
)

// NATS sets up the embedded server. For your own servers, `gavel config accounts` prints the same users.
type NATS struct {
	// Users are the credentials. With none, the embedded server listens only on loopback, where it is open to all.
	Users []NATSUser `yaml:"users"`
	// TLS makes the embedded server accept only encrypted connections.
	TLS NATSTLS `yaml:"tls"`
}

// NATSUser is one credential.
type NATSUser struct {
	// Name is what the client gives as `--user`.
	Name string `yaml:"name"`
	// Password has at least 16 characters, or is a bcrypt hash. Give it as `${NAME}`.
	Password string `yaml:"password"`
	// NKey, in place of a password, is the public key of the seed that the client gives as `--nkey`.
	NKey string `yaml:"nkey"`
	// Roles lists any of `judge`, `pipeline`, `subscriber`, `authority`, `admin`, `auditor`, `worker`, and the roles that answer: `owner`, `user`, `implementer`, `synthesizer` and `verifier`.
	Roles Names `yaml:"roles"`
	// Pipelines are those that it may use. The default is all. An auditor reads all, whatever is listed.
	Pipelines Names `yaml:"pipelines"`
	// As is the name of the judge or the authority, if it is not the user's own.
	As string `yaml:"as"`
}

// NATSTLS names PEM files.
type NATSTLS struct {
	// Cert is the server's certificate.
	Cert string `yaml:"cert"`
	// Key is the certificate's private key.
	Key string `yaml:"key"`
	// ClientCA, if set, requires every client to show a certificate from one of these authorities, as well as its credential.
	ClientCA string `yaml:"client_ca"`
}

// AccessUsers returns the users as the broker takes them.
func (n *NATS) AccessUsers() []access.User {
	return lists.Map(n.Users, func(u NATSUser) access.User {
		roles := lists.Map(u.Roles, func(role string) access.Role { return access.Role(events.Fold(role)) })
		return access.User{Name: u.Name, Password: strings.TrimSpace(u.Password), NKey: strings.TrimSpace(u.NKey), Roles: roles, Pipelines: u.Pipelines, As: u.As}
	})
}

func (n *NATS) check() error {
	if n.TLS != (NATSTLS{}) && (n.TLS.Cert == "" || n.TLS.Key == "") {
		return At(errors.New("give both cert and key"), "tls")
	}
	return At(checkList(n.AccessUsers(), (*access.User).Check), "users")
}
