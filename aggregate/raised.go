package aggregate

import (
	"slices"

	"github.com/gavel/gavel/events"
)

// Raised is a finding in the words of this attempt's judges.
type Raised struct {
	Finding *events.Point
	// Dismissal is the one that now sets it aside, or nil. Its own finding may have an earlier attempt's words.
	Dismissal *events.Dismissed
	// Restored says that the decision set it aside, and that the dismissal has since been taken back.
	Restored bool
}

func (r *Review) raised() []Raised {
	d := r.decision
	if d == nil {
		return nil
	}
	// The decision has weighed the dismissals before it, and may have kept a finding listed in spite of one.
	later := slices.DeleteFunc(slices.Clone(r.dismissed), func(each *events.Dismissed) bool {
		return len(d.Evidence) > 0 && each.Sequence <= d.Evidence[len(d.Evidence)-1]
	})
	dismissedLater := func(p *events.Point) *events.Dismissed {
		return firstDismissal(later, func(each *events.Dismissed) bool { return r.core.sameFinding(&each.Finding, p) })
	}
	raised := make([]Raised, 0, len(d.Findings)+len(d.Dismissed))
	for i := range d.Findings {
		raised = append(raised, Raised{Finding: &d.Findings[i], Dismissal: dismissedLater(&d.Findings[i])})
	}
	for i := range d.Dismissed {
		aside := &d.Dismissed[i]
		dismissal := firstDismissal(r.dismissed, func(each *events.Dismissed) bool { return each.Sequence == aside.Sequence })
		if dismissal == nil {
			dismissal = dismissedLater(&aside.Finding)
		}
		raised = append(raised, Raised{Finding: &aside.Finding, Dismissal: dismissal, Restored: dismissal == nil})
	}
	return raised
}

func firstDismissal(list []*events.Dismissed, wanted func(*events.Dismissed) bool) *events.Dismissed {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return list[i]
	}
	return nil
}
