package view

import (
	"github.com/gavel/gavel/internal/publish"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Publisher is how a publisher is doing.
type Publisher struct {
	publish.Status
	// Condition is like the status's State, but also takes parked events into account.
	Condition Badge `json:"condition"`
}

// PublisherOf returns a publisher with its condition.
func PublisherOf(s publish.Status) Publisher {
	switch {
	case s.State == publish.StateFailing:
		return Publisher{s, Badge{"Failing", doc.Bad}}
	case s.State == publish.StateStopped:
		return Publisher{s, Badge{"Not running", doc.Warning}}
	case s.Parked > 0 && !s.DeliveredAt.After(s.LastErrorAt):
		return Publisher{s, Badge{"Not delivering", doc.Bad}}
	case s.Parked > 0:
		return Publisher{s, Badge{"Some not delivered", doc.Warning}}
	}
	return Publisher{s, Badge{"Running", doc.Good}}
}
