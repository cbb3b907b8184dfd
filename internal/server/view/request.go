package view

import (
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
)

// Request is a request that waits for an answer.
type Request struct {
	inbox.Waiting
	// UnderReview is the context as texts to read. It is set for a person who has a seat as a judge.
	UnderReview []report.Material `json:"under_review,omitempty"`
}

// RequestOf returns a request with what its reader must see.
func RequestOf(w inbox.Waiting) Request {
	if w.Stage == 0 {
		return Request{Waiting: w}
	}
	return Request{w, lists.Map(report.UnderReview(w.Context), report.Material.Clip)}
}
