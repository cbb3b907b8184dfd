// Package run has the configured agents judge one thing, on a service of its own.
package run

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// ErrNoJudge says that nobody could vote.
var ErrNoJudge = errors.New("no agent takes any of the seats")

// Options say who judges, and by which rules.
type Options struct {
	Engine *aggregate.Engine
	Roster agent.Roster
	Watch  func(agent.Progress)
	Parts  agent.Parts
	Budget *agent.Budget
	// Solutions, if set, show an arbiter the code.
	Solutions *Solutions
	// Pipeline is the name that the review goes under, and Rules its configuration.
	Pipeline string
	Rules    aggregate.Pipeline
	// Dir keeps the log. If it is empty, none is kept.
	Dir string
}

// Start returns a service that knows these pipelines, which the caller must close, and a runner that works for it.
func (o Options) Start(ctx context.Context, pipelines map[string]aggregate.Pipeline) (*inprocess.Service, *agent.Runner, error) {
	service, err := inprocess.Start(ctx, inprocess.Options{Options: embedded.Options{Dir: o.Dir}, Engine: o.Engine, Pipelines: pipelines})
	if err != nil {
		return nil, nil, err
	}
	return service, &agent.Runner{Roster: o.Roster, Client: service.Client, Reader: service.Reader, Watch: o.Watch, Parts: o.Parts, Budget: o.Budget}, nil
}

// Decide sends the verdicts that the review has, asks agents for the rest, and returns the decision.
func (o Options) Decide(ctx context.Context, review *importer.Review) (_ *events.Decision, err error) {
	opened, err := o.Opened(review)
	if err != nil {
		return nil, err
	}
	if opened.Policy == triage.Name {
		opened.Params = importer.Overlay(opened.Params, []byte(`{"dry_run":true}`))
	}
	policy := opened.Policy
	// Tell the service about a lock, or the review's aims could change the policy's rules. The settings then move from the event to the pipeline.
	var locked map[string]aggregate.Pipeline
	if o.Rules.Locked {
		locked = map[string]aggregate.Pipeline{o.Pipeline: {Settings: opened.Settings, Locked: true}}
		opened.Settings = events.Settings{}
	}
	service, runner, err := o.Start(ctx, locked)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	key := aggregate.Key{Pipeline: o.Pipeline, Review: review.ID}
	if err := Open(ctx, service, key, opened); err != nil {
		return nil, err
	}
	for _, message := range review.Messages {
		if message.Data.EventType() != events.TypeVerdict {
			continue
		}
		event, err := message.Encode("urn:gavel:run", rand.Text(), key.Review)
		if err == nil {
			_, err = service.Client.Send(ctx, key.Pipeline, message.Sender, event)
		}
		if err != nil && !inbox.IsLate(err) {
			return nil, message.Place.Errorf("%w", err)
		}
	}
	if o.Solutions != nil && policy == arbitration.Name {
		if err := o.showSolutions(ctx, runner, key, review); err != nil {
			return nil, err
		}
	}
	status, err := AskJudges(ctx, runner, key)
	if err != nil {
		return nil, err
	}
	return status.Decision, nil
}

// showSolutions gives the runner the candidates' files, unless no agent is left to ask.
func (o Options) showSolutions(ctx context.Context, runner *agent.Runner, key aggregate.Key, review *importer.Review) error {
	status, err := runner.Reader.Show(ctx, key.Pipeline, key.Review)
	if err != nil || status.Phase != aggregate.Open || len(runner.SeatsIn(status)) == 0 {
		return err
	}
	runner.Solutions, err = o.Solutions.list(review, status)
	return err
}

// Open opens a review, and explains a refusal in terms of the files and flags.
func Open(ctx context.Context, service *inprocess.Service, key aggregate.Key, opened events.Opened) error {
	err := service.Client.Open(ctx, key.Pipeline, key.Review, opened)
	switch refusal, refused := errors.AsType[*events.Refusal](err); {
	case refused && refusal.Code == events.TooLarge:
		return fmt.Errorf("this is too much for one review: %w; review it in parts", err)
	case refused && refusal.Code == events.AlreadyOpen:
		return fmt.Errorf("the data folder already has the review %q; name this one with --review", key.Review)
	}
	return err
}

// AskJudges has the agents take an open review to its decision. It returns ErrNoJudge if nobody has voted and no agent can.
func AskJudges(ctx context.Context, runner *agent.Runner, key aggregate.Key) (*aggregate.Status, error) {
	status, err := runner.Reader.Show(ctx, key.Pipeline, key.Review)
	if err != nil {
		return nil, err
	}
	if status.Phase == aggregate.Open && len(status.Verdicts) == 0 && len(runner.SeatsIn(status)) == 0 {
		return nil, fmt.Errorf("%w (%s)", ErrNoJudge, cmp.Or(strings.Join(status.Awaited, ", "), strconv.Itoa(status.Seats)+" unnamed"))
	}
	return runner.Decide(ctx, key)
}
