package client

import (
	"context"
	"fmt"
	"math"

	"github.com/gavel/gavel/events"
)

// Standing is a review's decision, and what has become of it since.
type Standing struct {
	Decision *events.Decision
	// Override is the latest one, if any.
	Override *events.Overridden
	// Superseded is set if a later attempt has taken the review's place.
	Superseded *events.Superseded
}

// Gate is the gate to act on: none for a superseded attempt, or else the override's, or else the decision's.
func (s *Standing) Gate() events.Gate {
	switch {
	case s.Superseded != nil:
		return events.GateNone
	case s.Override != nil:
		return s.Override.Gate
	}
	return s.Decision.Gate
}

// Wait returns a review's decision as soon as there is one, or ctx's error. The
// review need not have been opened yet. If a later attempt has superseded it,
// the error is a *events.Superseded. To honour overrides too, use WaitStanding.
func (c *Client) Wait(ctx context.Context, pipeline, review string) (*events.Decision, error) {
	standing, err := c.WaitStanding(ctx, pipeline, review)
	if err != nil {
		return nil, err
	}
	if standing.Superseded != nil {
		return nil, standing.Superseded
	}
	return standing.Decision, nil
}

// WaitStanding waits for a review's decision, and returns it as it now stands. If the review is erased, the error is a *events.Erased.
func (c *Client) WaitStanding(ctx context.Context, pipeline, review string) (*Standing, error) {
	if err := checkReview(pipeline, review); err != nil {
		return nil, err
	}
	decision, err := firstUnlessErased[events.Decision](ctx, c, c.decisions, c.ns.Decision(pipeline, review), pipeline, review)
	if err != nil {
		return nil, err
	}
	standing := &Standing{Decision: decision}
	if err := c.readAmendments(ctx, pipeline, review, standing); err != nil {
		return nil, err
	}
	// The notice is stored a moment after the decision, so it may still be missing.
	if standing.Superseded == nil && decision.SupersededBy != "" {
		standing.Superseded = &events.Superseded{By: decision.SupersededBy, Amendment: events.Amendment{
			Pipeline: pipeline, Review: review, Title: decision.Title, Sequence: decision.Evidence[len(decision.Evidence)-1], At: decision.DecidedAt,
		}}
	}
	return standing, nil
}

// Latest follows a review through the attempts that have superseded it, and returns the id of the last.
func (c *Client) Latest(ctx context.Context, pipeline, review string) (string, error) {
	if err := checkReview(pipeline, review); err != nil {
		return "", err
	}
	// An attempt may supersede one that is not open yet, so attempts can form a cycle.
	for seen := map[string]bool{}; !seen[review]; {
		var standing Standing
		err := c.readAmendments(ctx, pipeline, review, &standing)
		if err != nil || standing.Superseded == nil {
			return review, err
		}
		seen[review] = true
		review = standing.Superseded.By
	}
	return review, nil
}

// readAmendments gives standing the latest of a review's amendments. It compares their sequences
// in the log, because after a crash an old amendment may be stored again behind a newer one.
func (c *Client) readAmendments(ctx context.Context, pipeline, review string, standing *Standing) error {
	for entry, err := range c.notices.Scan(ctx, c.ns.Amended(pipeline, review), FromStart, math.MaxUint64) {
		if err != nil {
			return c.explain("read "+c.notices.Name(), err)
		}
		// An amendment that cannot be read is an error, because it may be the one that takes a pass away.
		update, err := readUpdate(entry.Body)
		if err != nil {
			return fmt.Errorf("read the amendment at sequence %d of %s: %w", entry.Sequence, c.notices.Name(), err)
		}
		switch amendment := update.Data.(type) {
		case *events.Erased:
			return amendment
		case *events.Overridden:
			if standing.Override == nil || standing.Override.Sequence < amendment.Sequence {
				standing.Override = amendment
			}
		case *events.Superseded:
			if standing.Superseded == nil || standing.Superseded.Sequence < amendment.Sequence {
				standing.Superseded = amendment
			}
		}
	}
	return nil
}

// Override overrules a decided review's gate in the name of override.By. The stored decision does not change.
func (c *Client) Override(ctx context.Context, pipeline, review string, override events.Override) error {
	return c.sendAsAuthority(ctx, pipeline, override.By, review, &override)
}

// Dismiss marks a finding as not a problem, in the name of dismissal.By, for this review and the attempts after it.
func (c *Client) Dismiss(ctx context.Context, pipeline, review string, dismissal events.Dismissal) error {
	return c.sendAsAuthority(ctx, pipeline, dismissal.By, review, &dismissal)
}

func (c *Client) sendAsAuthority(ctx context.Context, pipeline, by, review string, data events.Data) error {
	if err := events.CheckName("by", events.Fold(by)); err != nil {
		return err
	}
	return c.sendData(ctx, pipeline, events.AuthoritySender(by), review, data)
}
