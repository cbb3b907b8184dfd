package view

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Findings are a review's findings as they now stand. Every finding that this attempt raised is in exactly one of the lists.
type Findings struct {
	Listed    []Listed    `json:"listed"`
	Dismissed []Dismissed `json:"dismissed"`
}

// Listed is a finding that is not currently dismissed.
type Listed struct {
	*events.Point
	// Restored is set if the finding was dismissed when the review was decided, and the dismissal has since been undone.
	Restored bool `json:"restored,omitzero"`
}

// Dismissed is a dismissal that stands.
type Dismissed struct {
	// Dismissal has the finding as it was dismissed, which is what an undo must name.
	Dismissal *events.Dismissed `json:"dismissal"`
	// Raised is what this attempt's judges said, or nil if they did not raise it.
	Raised *events.Point `json:"raised,omitempty"`
}

// FindingsOf returns a review's findings as they now stand.
func FindingsOf(s *aggregate.Status) (f Findings) {
	used := map[uint64]bool{}
	for _, raised := range s.Raised {
		if raised.Dismissal == nil {
			f.Listed = append(f.Listed, listedOf(raised))
			continue
		}
		used[raised.Dismissal.Sequence] = true
		f.Dismissed = append(f.Dismissed, Dismissed{raised.Dismissal, raised.Finding})
	}
	for _, dismissal := range s.Dismissed {
		if !used[dismissal.Sequence] {
			f.Dismissed = append(f.Dismissed, Dismissed{Dismissal: dismissal})
		}
	}
	return f
}

// listedOf returns a finding for the list. For a restored one, it clears the standing left by the dismissal, which would keep it folded away.
func listedOf(raised aggregate.Raised) Listed {
	if !raised.Restored {
		return Listed{Point: raised.Finding}
	}
	point := *raised.Finding
	point.Standing = ""
	point.Why = "It was dismissed when this attempt was decided. It counts again from the next attempt."
	return Listed{&point, true}
}
