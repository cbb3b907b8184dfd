package server

import (
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/publish"
)

// Accounts returns who may use the NATS server under a configuration.
func Accounts(c *config.Config) access.Accounts {
	accounts := access.Accounts{Namespace: c.Storage.Prefix, Users: c.NATS.AccessUsers()}
	accounts.Durables = lists.Map(c.Publishers, func(p config.Publisher) string { return publish.Durable(p.Name) })
	return accounts
}
