// Package brokerless decides reviews from files, with no broker. It writes the log
// that a server would have and lets the core read it, so it has no rules of its own.
package brokerless

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/opening"
)

// DefaultPipeline is the pipeline's name in a decision if the user named none.
const DefaultPipeline = "local"

const source = "urn:gavel:decide"

var errMixed = errors.New("the scans among the files chose the synthesis policy, under which one rejection may still pass; to count a scanner beside judges who review code, add --policy code_review; to count votes, add --policy panel")

// Driver decides reviews as one pipeline would.
type Driver struct {
	Engine *aggregate.Engine
	// Pipeline is the pipeline's name in the decisions. Config is that pipeline's settings. Both may be empty.
	Pipeline string
	Config   aggregate.Pipeline
	// Override holds settings that replace those in each review's files.
	Override events.Opened
	// Now is the time at which every event counts as stored.
	Now time.Time
}

// Result is what became of a review.
type Result struct {
	Decision *events.Decision
	// Closed is the end of the follow-ups, if the review came with answers to them.
	Closed *events.Closed
	// Late has a warning for each event that came after the review had stopped taking it.
	Late []error
}

// Decide sends the review's events in order, and then lets its deadline pass. If an event is
// refused for any reason but being late, there is no decision, and the error names each such event.
func (d Driver) Decide(review *importer.Review) (*Result, error) {
	review.Override(d.Override)
	if !review.Described && review.JudgesItems() {
		return nil, review.Place.Errorf("these are verdicts on items, but no file lists the items; add the manifest, or the solution packages")
	}
	if importer.StatedPolicy(review.Opened.Settings, d.Config.Settings) == "" && review.RejectsBesideScans() {
		return nil, review.Place.Errorf("%w", errMixed)
	}
	plan := opening.New(d.Engine, review, d.Config, opening.SeatVoters)
	review.WordScans(plan.Settings.Policy)
	key := aggregate.Key{Pipeline: cmp.Or(d.Pipeline, DefaultPipeline), Review: review.ID}
	r := run{review: review, script: d.Engine.Script(key, plan.Pipeline, d.Now), requests: map[string]*events.Request{}}
	if _, err := r.script.Send(events.SenderPipeline, &plan.Opened); err != nil {
		return nil, r.errorAt(review.Place, err)
	}
	// Refuse votes on a review that lacks the items its policy needs. It was decided as it opened, so triage would pass whatever the judges said.
	if state := r.script.Review(); len(plan.Opened.Items) == 0 && state.Phase() != aggregate.Open && review.VotesOnWhole() {
		return nil, r.errorAt(review.Place, fmt.Errorf("the %s policy takes verdicts on items, and no file lists any; add the file that does, or choose another policy", state.Summary().Policy))
	}
	if err := r.sendAll(); err != nil {
		return nil, err
	}
	return r.end()
}

// run is one review on its way to a decision.
type run struct {
	review *importer.Review
	script *aggregate.Script
	result Result
	// requests maps each request id in the files' answers to a request of this run. The ids differ, as the answers come from another log.
	requests map[string]*events.Request
	answered bool
}

func (r *run) errorAt(place importer.Place, err error) error {
	if !r.review.Named {
		return place.Errorf("%w", err)
	}
	return place.Errorf("review %.200q: %w", r.review.ID, err)
}

func (r *run) sendAll() error {
	const mostNamed = 10
	var refused []error
	for i, message := range r.review.Messages {
		switch err := r.send(strconv.Itoa(i), message); {
		case err == nil:
		case events.AsRefusal(err).Code == events.Late:
			r.result.Late = append(r.result.Late, r.errorAt(message.Place, late(message)))
		default:
			refused = append(refused, r.errorAt(message.Place, err))
			if len(refused) == mostNamed {
				return errors.Join(refused...)
			}
		}
	}
	return errors.Join(refused...)
}

func late(m importer.Message) error {
	switch m.Data.(type) {
	case *events.Verdict:
		return fmt.Errorf("the verdict of %.200q is late and not counted: the review had closed before it", m.Sender)
	case *events.Answer:
		return errors.New("the answer is late and not counted: no request was waiting for it")
	}
	return errors.New("the event is late and changes nothing: the review had ended before it")
}

func (r *run) send(id string, message importer.Message) error {
	if answer, ok := message.Data.(*events.Answer); ok {
		// Requests are sent only after the verdicts have closed, so an answer implies that their deadline has passed.
		if err := r.expireWhile(aggregate.Open); err != nil {
			return err
		}
		message = r.address(message, *answer)
	}
	event, err := message.Encode(source, id, r.review.ID)
	if err == nil {
		_, err = r.script.SendEvent(message.Sender, event)
	}
	return err
}

// address directs an answer to the request that is waiting. A file cannot know that request's id.
func (r *run) address(message importer.Message, answer events.Answer) importer.Message {
	r.answered = true
	// If no request is waiting, the core refuses the answer as late, whoever sends it.
	request := cmp.Or(r.requests[answer.Request], r.script.Review().Status().Request, &events.Request{Request: "none", Role: events.RoleUser})
	if answer.Request != "" {
		r.requests[answer.Request] = request
	}
	answer.Request = request.Request
	message.Sender = cmp.Or(message.Sender, string(request.Role))
	return message.With(&answer)
}

func (r *run) expireWhile(phase aggregate.Phase) error {
	for r.script.Review().Phase() == phase {
		if _, err := r.script.Expire(); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) end() (*Result, error) {
	err := cmp.Or(r.expireWhile(aggregate.Open), r.expireWhile(aggregate.Consulting))
	if err == nil && r.answered {
		err = r.expireWhile(aggregate.FollowingUp)
	}
	if err != nil {
		return nil, r.errorAt(r.review.Place, err)
	}
	status := r.script.Review().Status()
	r.result.Decision = status.Decision
	if r.answered {
		r.result.Closed = status.FollowUps
	}
	return &r.result, nil
}
