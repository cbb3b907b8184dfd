package triagerun

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/run"
)

// open opens this run's review, and sends the votes that need no agent.
func (s *session) open(ctx context.Context, review *importer.Review) error {
	items, err := s.files.items(s.RetryFailed)
	if err != nil {
		return err
	}
	for id := range s.Answers {
		if !slices.ContainsFunc(items, func(item events.Item) bool { return item.ID == id }) {
			return fmt.Errorf("--answer names %q, which is not in %s", id, s.files.manifest)
		}
	}
	if s.past.seats != nil && importer.AllSeated(review.Judges(), s.past.seats) {
		review.Implied.Judges = s.past.seats
	}
	opened, err := s.Opened(review)
	if err != nil {
		return err
	}
	if opened.Policy != triage.Name {
		return fmt.Errorf("the pipeline %s has the policy %s; choose one whose policy is triage with --pipeline", s.Pipeline, opened.Policy)
	}
	opened.Items = items
	opened.Title = cmp.Or(opened.Title, review.ID)
	opened.Params = importer.Overlay(opened.Params, fmt.Appendf(nil, `{"dry_run":%t}`, s.DryRun))
	verdicts, err := s.votes(opened, review.Messages)
	if err != nil {
		return err
	}
	if err := run.Open(ctx, s.service, s.key, opened); err != nil {
		return err
	}
	for _, m := range verdicts {
		err := s.service.Client.Submit(ctx, s.key.Pipeline, s.key.Review, m.verdict)
		if err != nil && !inbox.IsLate(err) {
			return m.place.Errorf("%w", err)
		}
	}
	if s.RetryFailed && !s.DryRun {
		return s.files.reopenFailed()
	}
	return nil
}

// ballot is all the votes of one seat, and the last file that gave any.
type ballot struct {
	verdict events.Verdict
	place   importer.Place
}

// votes merges the files' votes with those remembered from earlier runs. The files' votes win. All of a seat's
// votes go in one verdict, because the review stops waiting for the seat once every item has a vote.
func (s *session) votes(opened events.Opened, given []importer.Message) (ballots []ballot, err error) {
	for _, m := range given {
		if len(opened.Judges) > 0 && m.Data.EventType() == events.TypeVerdict && !importer.Seated(m.Sender, opened.Judges) {
			return nil, m.Place.Errorf("%q has no seat; rename the file, or name the seats with --judges", m.Sender)
		}
	}
	seats := opened.Judges
	if len(seats) == 0 {
		seats = (&importer.Review{Messages: given}).Judges()
	}
	for _, seat := range seats {
		b := ballot{events.Verdict{Judge: seat, Items: s.past.votesOf(seat, opened.Items)}, importer.Place{File: s.files.manifest}}
		// An earlier run has paid for the remembered votes.
		b.verdict.Usage = &events.Usage{CostUSD: new(0.0)}
		for _, m := range given {
			if v, ok := m.Data.(*events.Verdict); ok && events.Fold(m.Sender) == events.Fold(seat) {
				maps.Copy(b.verdict.Items, v.Items)
				b.verdict.Verdict = v.Verdict
				b.verdict.Reasoning = v.Reasoning
				b.verdict.Usage = v.Usage
				b.place = m.Place
			}
		}
		if len(b.verdict.Items) > 0 || b.verdict.Verdict != "" {
			ballots = append(ballots, b)
		}
	}
	return ballots, nil
}
