// Package submit sends what the importer read to a running service, and waits to hear what became of each event.
package submit

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

const source = "urn:gavel:cli"

// Sender sends to one pipeline.
type Sender struct {
	Client   Service
	Engine   *aggregate.Engine
	Pipeline string
	// Override holds settings that replace those in each review's files.
	Override events.Opened
	// Complete, if set, adds to a review before it is opened. pipeline is nil if its settings cannot be read.
	Complete func(review *importer.Review, pipeline *aggregate.Pipeline) error
	// Lookup is called at most once, and only if files imply settings. It returns
	// nil for a credential that may not read, such as a judge's.
	Lookup func() Lookup
	// Timeout is how long to wait for one receipt.
	Timeout time.Duration

	once   sync.Once
	lookup Lookup
	config aggregate.Pipeline
}

// Sent is what became of one event.
type Sent struct {
	Pipeline string `json:"pipeline"`
	Review   string `json:"review"`
	Type     string `json:"type"`
	Sender   string `json:"sender"`
	events.Receipt
}

// Report is what became of one review's events.
type Report struct {
	Review string
	Sent   []Sent
	// Warning says that settings in the files did not apply.
	Warning string
	// Err names each refusal, or what kept an event from being confirmed.
	Err error
	// Halted says that the fault was the service's, so that there is no point in sending more.
	Halted bool
}

// Open opens the review, and sends none of its verdicts. One that is open already is refused.
func (s *Sender) Open(ctx context.Context, review *importer.Review) *Report {
	r := &Report{Review: review.ID, Err: s.describe(ctx, review)}
	if r.Err == nil {
		r.note(review.Place, s.open(ctx, r, review, false))
	}
	return r
}

// Submit sends the review's events in order, after opening it if its files or the flags describe it.
func (s *Sender) Submit(ctx context.Context, review *importer.Review) *Report {
	r := &Report{Review: review.ID, Err: s.describe(ctx, review)}
	if r.Err != nil || !s.ensureOpen(ctx, r, review) {
		return r
	}
	if review.HasScans() {
		review.WordScans(s.policy(ctx, review))
	}
	ids := idPrefix(review)
	for i, message := range review.Messages {
		event, err := message.Encode(source, fmt.Sprintf("%s-%d", ids, i), review.ID)
		switch {
		case err != nil:
		case message.Sender == "":
			err = events.Invalid.Errorf(`the answer does not say whose it is; add "role" to it`)
		default:
			err = s.send(ctx, r, message.Sender, event)
		}
		r.note(message.Place, err)
		// Stop after a refusal for a limit. A later verdict might be accepted and open the review, which would then lack this one.
		if r.Halted || err != nil && events.AsRefusal(err).Code == events.OverLimit {
			break
		}
	}
	return r
}

// describe applies the flags to the review.
func (s *Sender) describe(ctx context.Context, review *importer.Review) error {
	review.Override(s.Override)
	if s.Complete == nil {
		return nil
	}
	pipeline := s.settings(ctx)
	if s.lookup == nil {
		return s.Complete(review, nil)
	}
	return s.Complete(review, &pipeline)
}

// idPrefix returns the prefix of the ids of a review's events. For a review that its files describe, it is a hash of the content, so
// that sending them again changes nothing. For bare verdicts it is random, because a judge may go back to what it said before.
func idPrefix(review *importer.Review) string {
	if !review.Described {
		return rand.Text()
	}
	digest := sha256.New()
	for _, message := range review.Messages {
		event, _ := message.Encode("", "", "") // Submit reports the error
		_, _ = fmt.Fprintf(digest, "%q%s\n", message.Sender, event.Data)
	}
	return fmt.Sprintf("%.12x", digest.Sum(nil))
}

func (s *Sender) send(ctx context.Context, r *Report, sender string, event events.Event) error {
	if err := events.CheckName("the review id", r.Review); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	receipt, err := s.Client.Send(ctx, s.Pipeline, sender, event)
	if receipt.Effect != "" {
		r.Sent = append(r.Sent, Sent{s.Pipeline, r.Review, event.Type, sender, receipt})
	}
	return err
}

func (r *Report) note(place importer.Place, err error) {
	if err == nil {
		return
	}
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		err = fmt.Errorf("review %.200q: refused (%s): %w", r.Review, refusal.Code, err)
	} else {
		r.Halted = true
	}
	if place.File != "" && !r.Halted {
		err = place.Errorf("%w", err)
	}
	r.Err = errors.Join(r.Err, err)
}
