package destinations

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/blob"
	"github.com/gavel/gavel/internal/publish/slack"
	"github.com/gavel/gavel/internal/publish/sql"
	"github.com/gavel/gavel/internal/publish/webhook"
)

// shared is what all of a process's destinations have in common.
type shared struct {
	publicURL string
	pacer     *slack.Pacer
}

// kind is one of the keys that give a publisher its destination.
type kind struct {
	name  string
	given bool
	// stores says that the destination is an archive. It then gets past events by default, and always gets erasures.
	stores bool
	// chat says that people read the destination. It then gets a batch's summary in place of the batch's decisions.
	chat bool
	// topics, if not nil, are all that it can take.
	topics []publish.Topic
	open   func(config.Publisher, shared) (publish.Destination, error)
}

func kinds(p config.Publisher) []kind {
	return []kind{
		{name: "slack", given: p.Slack != nil, chat: true, open: openSlack},
		{name: "webhook", given: p.Webhook != nil, open: openWebhook},
		{name: "blob", given: p.Blob != nil, stores: true, open: openBlob},
		{name: "sql", given: p.SQL != nil, stores: true, topics: sql.Topics(), open: openSQL},
	}
}

func openSlack(p config.Publisher, common shared) (publish.Destination, error) {
	return slack.New(*p.Slack, common.publicURL, common.pacer)
}

func openWebhook(p config.Publisher, _ shared) (publish.Destination, error) {
	w := p.Webhook
	// An empty environment variable must not turn signing off.
	if w.Secret != nil && strings.TrimSpace(*w.Secret) == "" {
		return nil, errors.New("secret is empty; give one, or remove the key to send events unsigned")
	}
	return webhook.New(w.URL, *cmp.Or(w.Secret, new("")))
}

func openBlob(p config.Publisher, _ shared) (publish.Destination, error) { return blob.New(*p.Blob) }

func openSQL(p config.Publisher, _ shared) (publish.Destination, error) {
	return sql.New(strings.TrimSpace(p.SQL.URL))
}
