package backend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
)

// Dismiss looks up the named finding in the given attempt, and stores it in d. It then sends d to the review's
// latest attempt, which may be a newer one, and returns that attempt's id.
func (s Session) Dismiss(ctx context.Context, pipeline, review, name string, d *events.Dismissal) (string, error) {
	latest, err := s.Latest(ctx, pipeline, review)
	if err != nil {
		return "", err
	}
	if d.Undo {
		d.Finding, err = s.findDismissed(ctx, pipeline, latest, name)
	} else {
		d.Finding, err = s.findDecided(ctx, pipeline, review, name)
	}
	if err != nil {
		return "", err
	}
	return latest, s.TellAs(ctx, pipeline, d.By, latest, d)
}

// findDecided finds a finding by name. It tries the stored decision first, because even a credential for one pipeline may
// read that. It then tries the review's status, which also has the findings that did not fit in the decision's message.
func (s Session) findDecided(ctx context.Context, pipeline, review, name string) (events.Point, error) {
	waiting, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	standing, err := s.WaitStanding(waiting, pipeline, review)
	if errors.Is(err, context.DeadlineExceeded) {
		return events.Point{}, fmt.Errorf("the review %q has no decision, and so no findings yet; check its id and --pipeline, or name the attempt before it", review)
	}
	if err != nil {
		return events.Point{}, err
	}
	finding, notStored := pickFinding(standing.Decision.Findings, name)
	if notStored == nil {
		return finding, nil
	}
	status, err := s.Status(waiting, pipeline, review)
	if err != nil || status.Decision == nil {
		return events.Point{}, notStored
	}
	return pickFinding(status.Decision.Findings, name)
}

// findDismissed finds a dismissed finding. The name may be the one that it had when it was dismissed, or its id in this attempt.
func (s Session) findDismissed(ctx context.Context, pipeline, review, name string) (events.Point, error) {
	status, err := s.Status(ctx, pipeline, review)
	if err != nil {
		return events.Point{}, err
	}
	var points []events.Point
	for _, dismissal := range status.Dismissed {
		raisedAgain := func(d events.Dismissed) bool {
			return d.Sequence == dismissal.Sequence && d.Finding.ID == events.Fold(name)
		}
		if status.Decision != nil && slices.ContainsFunc(status.Decision.Dismissed, raisedAgain) {
			return dismissal.Finding, nil
		}
		points = append(points, dismissal.Finding)
	}
	return pickFinding(points, name)
}

func pickFinding(among []events.Point, name string) (events.Point, error) {
	name = events.Fold(name)
	if i := slices.IndexFunc(among, func(p events.Point) bool { return p.ID == name }); i >= 0 {
		return among[i], nil
	}
	matches := lists.Filter(among, func(p events.Point) bool { return strings.Contains(events.Fold(p.Title), name) })
	switch len(matches) {
	case 0:
		return events.Point{}, fmt.Errorf("no finding has the id or the words %q; `gavel show` lists them", name)
	case 1:
		return matches[0], nil
	}
	var list strings.Builder
	for _, p := range matches[:min(len(matches), 10)] {
		fmt.Fprintf(&list, "\n%s %.100s", p.ID, report.Plain(p.Title))
	}
	return events.Point{}, fmt.Errorf("%d findings have the words %q; give one's id:%s", len(matches), name, list.String())
}
