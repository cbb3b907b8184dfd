package submit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"reflect"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/opening"
)

// Service stores an event and says what became of it, as *client.Client does.
type Service interface {
	Send(ctx context.Context, pipeline, sender string, event events.Event) (events.Receipt, error)
}

// Lookup reads the service's state, as *consumer.Reader does.
type Lookup interface {
	Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error)
	Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error)
}

// settings returns the pipeline's settings, or none if they cannot be read.
func (s *Sender) settings(ctx context.Context) aggregate.Pipeline {
	s.once.Do(func() {
		s.lookup = s.Lookup()
		if s.lookup != nil {
			s.config, _ = s.lookup.Pipeline(ctx, s.Pipeline)
		}
	})
	return s.config
}

// policy returns the policy of the review if it is open, and otherwise the one stated for it.
func (s *Sender) policy(ctx context.Context, review *importer.Review) string {
	config := s.settings(ctx)
	if s.lookup != nil {
		if status, err := s.lookup.Show(ctx, s.Pipeline, review.ID); err == nil {
			return status.Policy
		}
	}
	return importer.StatedPolicy(review.Opened.Settings, config.Settings)
}

// ensureOpen opens the review if the files or flags describe it, and reports whether its verdicts may be sent.
func (s *Sender) ensureOpen(ctx context.Context, r *Report, review *importer.Review) bool {
	asked := s.Complete != nil || !reflect.ValueOf(s.Override).IsZero()
	if !asked && !review.Described && !s.needsPolicy(ctx, review) {
		return true
	}
	err := s.open(ctx, r, review, true)
	// A review that is already open is fine, unless flags asked for settings that it may not have.
	if err != nil && !asked && events.AsRefusal(err).Code == events.AlreadyOpen {
		err = nil
		r.Sent = nil
		if review.StatesSettings() {
			r.Warning = fmt.Sprintf("%v: review %.200q was open already, and keeps the settings that it was opened with", review.Place, review.ID)
		}
	}
	r.note(review.Place, err)
	return err == nil
}

// needsPolicy reports whether the review must be opened first, because the verdicts alone would open it under the wrong policy for their format.
func (s *Sender) needsPolicy(ctx context.Context, review *importer.Review) bool {
	if review.Implied.Policy == "" || review.JudgesItems() {
		return false
	}
	config := s.settings(ctx)
	if s.lookup == nil || config.Settings.Policy != "" || config.Open == aggregate.OpenExplicit || config.Locked {
		return false
	}
	_, err := s.lookup.Show(ctx, s.Pipeline, review.ID)
	return err != nil
}

// open sends the opened event. If it is repeatable, its id comes from its content, so that sending it again is a duplicate.
func (s *Sender) open(ctx context.Context, r *Report, review *importer.Review, repeatable bool) error {
	var config aggregate.Pipeline
	if review.Place.File != "" {
		config = s.settings(ctx)
	}
	// Count the seats from the verdicts only if the files describe the whole review. Otherwise more verdicts may still come.
	var seat opening.Seater
	if review.Described {
		seat = opening.SeatVoters
	}
	opened := opening.New(s.Engine, review, config, seat).Opened
	event, err := events.New(source, rand.Text(), review.ID, &opened)
	if err != nil {
		return err
	}
	if repeatable {
		event.ID = fmt.Sprintf("%.12x", sha256.Sum256(event.Data))
	}
	return s.send(ctx, r, events.SenderPipeline, event)
}
