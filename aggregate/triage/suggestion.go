package triage

import (
	"cmp"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// The final statuses of an item. With any other, or none, it is pending.
const (
	StatusImplemented = "implemented"
	StatusFailed      = "failed"
	StatusSkipped     = "skipped"
	StatusDeferred    = "deferred"
	StatusRejected    = "rejected"
)

// TagBlock marks an item that fails the gate until it is implemented.
const TagBlock = "block"

// Suggestion is an item's fields, as a manifest has them. The rules read only Tag and Status.
type Suggestion struct {
	ID          string `json:"id"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Category    string `json:"category,omitempty"`
	Tag         string `json:"tag,omitempty"`
	// Files is free text: an entry may be a path, a path and line, or a URL.
	Files             []string `json:"files,omitempty"`
	Impact            string   `json:"impact,omitempty"`
	Effort            string   `json:"effort,omitempty"`
	SuggestedApproach string   `json:"suggested_approach,omitempty"`
	Status            string   `json:"status,omitempty"`
}

// ReadSuggestion reads an item's fields, with its tag and status in lower case. Its errors are refusals.
func ReadSuggestion(item events.Item) (Suggestion, error) {
	var f struct {
		Tag, Status                                                                      string
		Title, OneLiner, Description, Category, Files, Impact, Effort, SuggestedApproach prose.Free
	}
	err := aggregate.ReadFields("items."+item.ID, item.Fields, &f)
	return Suggestion{
		ID: item.ID, Tag: events.Fold(f.Tag), Status: events.Fold(f.Status),
		Title: cmp.Or(f.Title.String(), f.OneLiner.String()), Description: f.Description.String(), Category: f.Category.String(),
		Files: f.Files, Impact: f.Impact.String(), Effort: f.Effort.String(), SuggestedApproach: f.SuggestedApproach.String(),
	}, err
}

// Pending reports whether the item has yet to be settled.
func (s Suggestion) Pending() bool {
	switch events.Fold(s.Status) {
	case StatusImplemented, StatusFailed, StatusSkipped, StatusDeferred, StatusRejected:
		return false
	}
	return true
}

// blocks reports whether the item fails the gate if it has this status.
func (s Suggestion) blocks(status string) bool {
	return s.Tag == TagBlock && status != StatusImplemented
}
