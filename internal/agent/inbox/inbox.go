// Package inbox lists the requests that wait for an answer, and answers them
// for people. The terminal, HTTP and Slack all go through it.
package inbox

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// confirmTimeout is how long an answer waits to hear that it was accepted.
const confirmTimeout = 30 * time.Second

// Inbox is a service's waiting requests.
type Inbox struct {
	Client *client.Client
	Reader *consumer.Reader
	// People are those who may answer. If there are none, anyone who can reach the service may answer.
	People People
}

// Filter selects requests. A zero field selects all.
type Filter struct {
	Pipeline, Review string
	Roles            []events.Role
	// Among, if it is not empty, limits the selection to these pipelines.
	Among []string
	// From leaves out the reviews that were opened before it.
	From time.Time
	// Limit is the most requests to return, oldest first.
	Limit int
}

// Waiting is a request with only the items that have no answer yet.
type Waiting struct {
	events.Request
	// Due is when the request stops waiting. It is zero for a moment after the request is sent.
	Due time.Time `json:"due,omitzero"`
	// Blocking has the ids of the items that fail the gate until they are implemented or refuted.
	Blocking []string `json:"blocking,omitempty"`
	// OpenedAt is when the review was opened, which orders the requests.
	OpenedAt time.Time `json:"-"`
}

func (w Waiting) key() aggregate.Key { return aggregate.Key{Pipeline: w.Pipeline, Review: w.Review} }

// Pending returns the waiting requests, starting with the oldest review.
func (in Inbox) Pending(ctx context.Context, f Filter) ([]Waiting, error) {
	reviews, err := in.Reader.Unfinished(ctx, f.Pipeline)
	if err != nil {
		return nil, err
	}
	reviews = slices.DeleteFunc(reviews, func(s aggregate.Summary) bool { return !f.selects(s) })
	if f.Limit > 0 {
		reviews = reviews[:min(len(reviews), f.Limit)]
	}
	waiting, err := parallel.Map(ctx, 8, reviews, func(ctx context.Context, review aggregate.Summary) (Waiting, error) {
		status, err := in.Reader.Show(ctx, review.Pipeline, review.Review)
		if err == nil && f.selects(status.Summary) {
			return waitingIn(status), nil
		}
		if errors.Is(err, consumer.ErrNoReview) {
			return Waiting{}, nil
		}
		return Waiting{}, err
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(waiting, func(w Waiting) bool { return w.Role == "" }), nil
}

func waitingIn(status *aggregate.Status) Waiting {
	w := Waiting{Request: Unanswered(status), Due: status.Due, OpenedAt: status.OpenedAt}
	blocks := prompt.Under(status.Policy).Blocks
	for _, item := range w.Items {
		if blocks != nil && blocks(item.Item) {
			w.Blocking = append(w.Blocking, item.Item.ID)
		}
	}
	return w
}

func (f Filter) selects(s aggregate.Summary) bool {
	if s.OpenedAt.Before(f.From) || len(f.Among) > 0 && !slices.Contains(f.Among, s.Pipeline) {
		return false
	}
	return s.Waiting != "" && (f.Review == "" || f.Review == s.Review) && (len(f.Roles) == 0 || slices.Contains(f.Roles, s.Waiting))
}

// Answer sends the answer of the person answer.By, for some or all of a request's
// items, and waits to hear that it was accepted. Its error is ErrNotListed for
// someone who may not answer, and an *events.Refusal for a wrong or late answer.
func (in Inbox) Answer(ctx context.Context, key aggregate.Key, role events.Role, answer events.Answer) error {
	if err := in.People.Check(answer.By, key.Pipeline, role); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	err := in.Client.Answer(ctx, key.Pipeline, key.Review, role, answer)
	if IsLate(err) {
		return in.ExplainLate(ctx, key, &answer, err)
	}
	return err
}

// IsLate reports whether an error says that the review had stopped waiting for what was sent.
func IsLate(err error) bool {
	refusal, ok := errors.AsType[*events.Refusal](err)
	return ok && refusal.Code == events.Late
}

// Unanswered returns the review's request without the items that have their answer, or the zero request.
func Unanswered(status *aggregate.Status) events.Request {
	if status.Request == nil {
		return events.Request{}
	}
	request := *status.Request
	request.Items = slices.DeleteFunc(slices.Clone(request.Items), func(item events.RequestItem) bool {
		return AnswerFor(status, request.Request, item.Item.ID) != nil
	})
	return request
}

// AnswerFor returns the answer that counts for one item of a request, or nil if there is none yet.
func AnswerFor(status *aggregate.Status, request, item string) *events.Answer {
	for _, answer := range status.Answers {
		if _, ok := answer.Items[item]; ok && answer.Request == request {
			return answer
		}
	}
	return nil
}
