package backend

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/changeset"
	"github.com/gavel/gavel/internal/ingest/submit"
)

// lookupTimeout limits an optional read. It is needed because a credential that may not read gets no reply at all.
const lookupTimeout = 5 * time.Second

// Session adds to a Backend the steps that several commands share.
type Session struct{ Backend }

// Tell sends an event as the pipeline, and waits to hear that it was accepted.
func (s Session) Tell(ctx context.Context, pipeline, id string, data events.Data) error {
	return s.sendData(ctx, pipeline, events.SenderPipeline, id, data)
}

// TellAs is like Tell for a person with authority.
func (s Session) TellAs(ctx context.Context, pipeline, by, review string, data events.Data) error {
	if err := events.CheckName("by", events.Fold(by)); err != nil {
		return err
	}
	return s.sendData(ctx, pipeline, events.AuthoritySender(by), review, data)
}

func (s Session) sendData(ctx context.Context, pipeline, sender, id string, data events.Data) error {
	event, err := events.New(source, rand.Text(), id, data)
	if err != nil {
		return err
	}
	_, err = s.Send(ctx, pipeline, sender, event)
	return err
}

// OpenBatch derives the event's id from its content, so that opening a batch again in the same way changes nothing.
func (s Session) OpenBatch(ctx context.Context, pipeline, batch string, opened events.BatchOpened) error {
	event, err := events.New(source, "", batch, &opened)
	if err != nil {
		return err
	}
	event.ID = fmt.Sprintf("%.16x", sha256.Sum256(event.Data))
	_, err = s.Send(ctx, pipeline, events.SenderPipeline, event)
	return err
}

// Status is like Show, but words its errors for the command's user.
func (s Session) Status(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	found, err := s.Show(ctx, pipeline, review)
	if erased, ok := errors.AsType[*events.Erased](err); ok {
		return nil, erased
	}
	if errors.Is(err, consumer.ErrNoReview) {
		return nil, fmt.Errorf("%w; check --pipeline, or look for it with `gavel list --search`", err)
	}
	return found, err
}

// Findings returns all the findings of a review's decision, including any that did not fit in the stored message.
func (s Session) Findings(ctx context.Context, pipeline, review string) ([]events.Point, error) {
	found, err := s.Status(ctx, pipeline, review)
	if err != nil {
		return nil, err
	}
	if found.Decision == nil {
		return nil, fmt.Errorf("review %q is not decided yet; wait for it with `gavel wait`, or end it with `gavel cancel`", review)
	}
	return found.Decision.Findings, nil
}

// Lookup returns the session if its credential may read the pipeline, or else nil. A judge's credential can only send.
func (s Session) Lookup(ctx context.Context, pipeline string) submit.Lookup {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if _, err := s.Pipeline(ctx, pipeline); err != nil {
		return nil
	}
	return s
}

// Scope returns a function that tests whether a finding is in an open review's scope. It is nil if there is no scope, or it cannot be read.
func (s Session) Scope(ctx context.Context, pipeline, review string) func(events.Finding) bool {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	status, err := s.Show(ctx, pipeline, review)
	if err != nil {
		return nil
	}
	return changeset.InReview(status.Changes, status.Settings)
}

// WaitFollowUps is like WaitStanding, but also waits for the follow-ups to end. The *events.Closed is nil if the review has none.
func (s Session) WaitFollowUps(ctx context.Context, pipeline, review string) (*client.Standing, *events.Closed, error) {
	standing, err := s.WaitStanding(ctx, pipeline, review)
	if err != nil || standing.Superseded != nil {
		return standing, nil, err
	}
	status, err := s.Status(ctx, pipeline, review)
	if err != nil || status.Decision != nil && status.FollowUps == nil {
		return standing, nil, err
	}
	closed, err := s.WaitClosed(ctx, pipeline, review)
	if err != nil {
		return nil, nil, err
	}
	// Read the standing again: the review may have been superseded or overruled during the wait.
	standing, err = s.WaitStanding(ctx, pipeline, review)
	return standing, closed, err
}
