// Package triagerun works through a suggestion manifest: it gets the votes, has
// each item ruled on and implemented, and writes what settles back as it goes.
//
// Each run is one review in a log that is kept for the manifest. It starts from
// the votes and rulings of the runs before it, so none is asked for twice,
// however long ago they stopped and whatever has been edited since.
package triagerun

import (
	"context"
	"errors"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/inprocess"
	"github.com/gavel/gavel/internal/workflow/run"
)

// Options say how to work through a manifest.
type Options struct {
	// If Options.Dir is empty, the log is kept in a folder for this manifest in the user's cache.
	run.Options
	// Backlog is the Markdown file that deferred items are added to.
	Backlog string
	// Terminal asks the user. It is nil when there is nobody to ask.
	Terminal *inbox.Terminal
	// Answers are the owner's and the user's choices, given ahead by item.
	Answers map[string]events.Choice
	// By names the person behind Terminal and Answers, who must be among People if any are listed.
	By     string
	People inbox.People
	// Say receives progress messages and warnings.
	Say func(format string, args ...any)

	DryRun, RetryFailed bool
	// Fresh sets aside the votes and rulings of earlier runs.
	Fresh bool
}

// session is one run.
type session struct {
	Options
	service *inprocess.Service
	runner  *agent.Runner
	files   files
	past    *history
	key     aggregate.Key
	// written has the ids of this review's items whose results are already in the manifest.
	written map[string]bool
	// unfit says why the implementer cannot work.
	unfit error
	// stopped is set when the budget has left items undone.
	stopped error
}

// Run works through the manifest, which the review was read from, as far as is possible now.
func (o Options) Run(ctx context.Context, review *importer.Review) (_ *Result, err error) {
	s := &session{Options: o, written: map[string]bool{}}
	if s.files, err = filesOf(review, o.Backlog); err != nil {
		return nil, err
	}
	if s.Dir == "" {
		s.Dir = s.files.defaultDir()
	}
	if s.service, s.runner, err = s.Start(ctx, nil); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.service.Close()) }()
	s.runner.Series = review.ID
	if err := s.resume(ctx); err != nil {
		return nil, err
	}
	if err := s.open(ctx, review); err != nil {
		return nil, err
	}
	status, err := run.AskJudges(ctx, s.runner, s.key)
	if err != nil {
		return nil, err
	}
	if status.FollowUps == nil {
		return &Result{Decision: status.Decision}, nil
	}
	s.Say("%s", status.Decision.Reason)
	if status, err = s.followUp(ctx, status); err != nil {
		return nil, err
	}
	return s.result(status)
}

// resume reads the earlier runs, and writes any results that the last run was stopped before writing.
func (s *session) resume(ctx context.Context) (err error) {
	if s.past, err = readHistory(ctx, s.service, s.Dir, s.Pipeline, s.files.series); err != nil {
		return err
	}
	s.key = s.past.next
	if last := s.past.last; last != nil && !s.DryRun && s.past.Written != progress(last) {
		if err := s.write(last); err != nil {
			return err
		}
		clear(s.written)
	}
	if s.Fresh {
		return s.past.forget()
	}
	return nil
}

// write adds a review's newly settled items to the backlog and the manifest, and then records that it has.
func (s *session) write(status *aggregate.Status) error {
	unwritten := slices.DeleteFunc(settled(status), func(o outcome) bool { return s.written[o.ID] })
	if len(unwritten) == 0 {
		return nil
	}
	if err := s.files.record(unwritten); err != nil {
		return err
	}
	for _, o := range unwritten {
		s.written[o.ID] = true
	}
	s.past.Written = progress(status)
	return s.past.save()
}
