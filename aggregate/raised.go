package aggregate

import (
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Raised is one finding of a decision, in the words of that attempt's judges, with the dismissal that applies to it now.
type Raised struct {
	Finding *events.Point
	// Dismissal is the one that now sets the finding aside, or nil. It may quote the finding as an earlier attempt worded it.
	Dismissal *events.Dismissed
	// Restored says that the decision set it aside, and that the dismissal has since been taken back.
	Restored bool
}

func (r *Review) raised() []Raised {
	d := r.decision
	if d == nil {
		return nil
	}
	// Only later dismissals are matched here. The decision has applied the earlier ones, and may have kept a finding in spite of one.
	later := lists.Filter(r.dismissed, func(each *events.Dismissed) bool {
		return len(d.Evidence) == 0 || each.Sequence > d.Evidence[len(d.Evidence)-1]
	})
	dismissedLater := func(p *events.Point) *events.Dismissed {
		return lists.Find(later, func(each *events.Dismissed) bool { return r.core.sameFinding(&each.Finding, p) })
	}
	raised := make([]Raised, 0, len(d.Findings)+len(d.Dismissed))
	for i := range d.Findings {
		raised = append(raised, Raised{Finding: &d.Findings[i], Dismissal: dismissedLater(&d.Findings[i])})
	}
	for i := range d.Dismissed {
		aside := &d.Dismissed[i]
		dismissal := lists.Find(r.dismissed, func(each *events.Dismissed) bool { return each.Sequence == aside.Sequence })
		if dismissal == nil {
			dismissal = dismissedLater(&aside.Finding)
		}
		raised = append(raised, Raised{Finding: &aside.Finding, Dismissal: dismissal, Restored: dismissal == nil})
	}
	return raised
}
