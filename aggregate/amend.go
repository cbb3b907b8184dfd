package aggregate

import (
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

func (s *step) override(o *events.Override) error {
	r := s.review
	if err := r.checkAmendable(); err != nil {
		return err
	}
	if r.decision == nil {
		return events.Invalid.Errorf("the review has no decision to overrule yet; wait for it, or cancel the review first")
	}
	record := &events.Overridden{
		Amendment: s.amendment(r.key, r.title), Gate: o.Gate, By: events.AuthorityName(s.in.Sender), Reason: o.Reason,
		Decision: r.outputID("decision"), Outcome: r.decision.Outcome, DecidedGate: r.decision.Gate, EvidenceDigest: r.decision.EvidenceDigest,
	}
	r.overrides = append(r.overrides, record)
	s.amend(record)
	return nil
}

// dismiss applies a dismissal or its undo. It accepts any finding, even one that no decision has listed yet.
func (s *step) dismiss(d *events.Dismissal) error {
	r := s.review
	if err := r.checkAmendable(); err != nil {
		return err
	}
	same := r.core.sameFinding
	if d.Undo {
		same = sameIDOrTitle // An undo may match loosely, because at worst it lists a finding again.
	}
	others := lists.Filter(r.dismissed, func(old *events.Dismissed) bool { return !same(&old.Finding, &d.Finding) })
	switch {
	case d.Undo && len(others) == len(r.dismissed):
		return events.Invalid.Errorf("the finding %.80q is not dismissed; `gavel show` lists those that are", d.Finding.Title)
	case !d.Undo && len(others) >= events.MaxFindings:
		return events.TooLarge.Errorf("%d findings are dismissed, which is the limit; undo one first", events.MaxFindings)
	}
	record := &events.Dismissed{Amendment: s.amendment(r.key, r.title), Finding: d.Finding, By: events.AuthorityName(s.in.Sender), Reason: d.Reason, Undo: d.Undo}
	if r.core.placesDismissals && r.decision != nil && !d.Undo {
		record.Finding = withListedPlace(d.Finding, r.decision.Findings)
	}
	r.dismissed = others
	if !d.Undo {
		r.dismissed = append(r.dismissed, record)
	}
	s.amend(record)
	return nil
}

// sameIDOrTitle compares the ids of two points, or their titles if one has no id.
func sameIDOrTitle(a, b *events.Point) bool {
	if a.ID != "" && b.ID != "" {
		return a.ID == b.ID
	}
	return events.Fold(a.Title) == events.Fold(b.Title)
}

func (r *Review) checkAmendable() error {
	if r.supersededBy != "" {
		return events.Late.Errorf("the review is superseded by %q; send this to the latest attempt", r.supersededBy)
	}
	if r.amendments == events.MaxAmendments {
		return events.TooLarge.Errorf("the review has %d overrides and dismissals, which is the limit", events.MaxAmendments)
	}
	return nil
}

func (s *step) amendment(key Key, title string) events.Amendment {
	return events.Amendment{Pipeline: key.Pipeline, Review: key.Review, Title: clip(title, events.MaxNameBytes), Sequence: s.in.Sequence, At: s.in.Time}
}

func (s *step) amend(record events.Data) {
	s.review.amendments++
	s.accept()
	s.emit(s.in.name(), record)
}

// dismissalsOf gives, for each finding, the dismissal that sets it aside, or nil.
func (r *Review) dismissalsOf(findings []events.Point) []*events.Dismissed {
	points := lists.Map(r.dismissed, func(dismissed *events.Dismissed) events.Point { return dismissed.Finding })
	dismissals := make([]*events.Dismissed, len(findings))
	for i, n := range r.core.matchDismissals(r.core.merger, points, r.undismissedPrevious(), findings) {
		if n >= 0 {
			dismissals[i] = r.dismissed[n]
		}
	}
	return dismissals
}

// undismissedPrevious returns the earlier attempt's findings that nobody meant to dismiss. Unlike standingPrevious, it
// also leaves out a finding that matches a differently worded dismissal made after that attempt was decided.
func (r *Review) undismissedPrevious() []events.Point {
	var late []events.Point
	for _, d := range r.dismissed {
		seen := slices.ContainsFunc(r.previousEvidence, func(sequence uint64) bool { return sequence >= d.Sequence })
		exact := slices.ContainsFunc(r.previous, func(p events.Point) bool { return r.core.sameFinding(&d.Finding, &p) })
		if !seen && !exact {
			late = append(late, d.Finding)
		}
	}
	standing := r.standingPrevious()
	var rest []events.Point
	for i, n := range r.core.matchDismissals(r.core.merger, late, nil, standing) {
		if n < 0 {
			rest = append(rest, standing[i])
		}
	}
	return rest
}

// setAside moves the dismissed findings to Decision.Dismissed. It does not change the outcome, because dismissals are
// matched by wording and a match may be wrong.
func (r *Review) setAside(d *events.Decision) {
	if len(r.dismissed) == 0 {
		return
	}
	dismissals := r.dismissalsOf(d.Findings)
	hearing := r.hearing()
	hearing.dismissed = map[origin]bool{}
	var kept []events.Point
	for i, finding := range d.Findings {
		if dismissals[i] == nil {
			kept = append(kept, finding)
			continue
		}
		entry := *dismissals[i]
		entry.Finding = finding
		entry.Finding.MustFix = false
		d.Dismissed = append(d.Dismissed, entry)
		for _, source := range finding.Sources {
			hearing.dismissed[origin{source.Judge, source.Index}] = true
		}
	}
	d.Findings = kept
	if len(d.Dismissed) == 0 || d.Gate == events.GateNone {
		return
	}
	if r.consultation == nil {
		if without := r.rules.Decide(hearing); without.Outcome == d.Outcome {
			d.NextSteps = without.NextSteps
		}
	}
	if d.Gate == events.GateFail {
		d.NextSteps = append(slices.Clip(d.NextSteps), "A dismissal changes no vote. If only dismissed findings hold this up, overrule the gate with `gavel override`.")
	}
}

// standingPrevious returns the earlier attempt's findings, except those that a dismissal names exactly.
func (r *Review) standingPrevious() []events.Point {
	return lists.Filter(r.previous, func(p events.Point) bool {
		return !slices.ContainsFunc(r.dismissed, func(d *events.Dismissed) bool { return r.core.sameFinding(&d.Finding, &p) })
	})
}
