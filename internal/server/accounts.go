package server

import (
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
)

// Accounts returns who may use the NATS server under a configuration.
func Accounts(c *config.Config) access.Accounts {
	accounts := access.Accounts{Namespace: c.Storage.Prefix, Users: c.NATS.AccessUsers()}
	for _, p := range c.Publishers {
		accounts.Durables = append(accounts.Durables, publish.Durable(p.Name))
	}
	return accounts
}
