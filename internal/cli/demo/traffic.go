package demo

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Sight is a console page that shows some of the demo's traffic. Append Route to the console's address to get its URL.
type Sight struct{ What, Route string }

// Sights are the pages that the demo links to, since some are hard to find.
var Sights = []Sight{
	{"a code review", "/#/reviews/code-review/coupons"},
	{"a batch against its baseline", "/#/batches/" + answerQuality + "/night-2?baseline=night-1&no_regression=true"},
	{"judges asked in stages", "/#/reviews/" + factChecks + "/free-shipping"},
	{"your seat as a judge", "/#/inbox/" + factChecks},
	{"a rule that fails", "/#/reviews/" + releases + "/2.4.0"},
	{"settings to edit", "/#/settings/" + releases},
	{"a refusal over a limit", "/#/refusals/" + releases},
	{"an erased review", "/#/reviews/" + pullRequests + "/support-export"},
}

// Traffic plays made-up judges and administrators until ctx ends.
func Traffic(ctx context.Context, c *client.Client, admin consumer.Admin) error {
	group, playing := errgroup.WithContext(ctx)
	p := player{c, admin, playing, group}
	group.Go(p.pullRequests)
	group.Go(p.evaluations)
	group.Go(p.implement)
	group.Go(p.codeReview)
	group.Go(p.releases)
	group.Go(p.factChecks)
	group.Go(p.erasure)
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

type player struct {
	*client.Client
	admin consumer.Admin
	ctx   context.Context
	group *errgroup.Group
}

func (p player) pause(seconds float64) error {
	return retry.Sleep(p.ctx, time.Duration(seconds*float64(time.Second)))
}

// vote sends a verdict after a while. Some are meant to be late.
func (p player) vote(after float64, pipeline, review string, verdict events.Verdict) error {
	if err := p.pause(after); err != nil {
		return err
	}
	return unlessRefused(p.Submit(p.ctx, pipeline, review, verdict))
}

func unlessRefused(err error) error {
	if _, refused := errors.AsType[*events.Refusal](err); refused {
		return nil
	}
	return err
}

// implement stands in for an implementer, so that a triage gets as far as its questions for people.
func (p player) implement() error {
	for stored, err := range p.Requests(p.ctx, triagePipeline, client.FromStart) {
		if err != nil {
			return err
		}
		request := stored.Data
		if request.Role != events.RoleImplementer {
			continue
		}
		answer := events.Answer{Request: request.Request, By: "demo", Items: map[string]events.Choice{}}
		for _, item := range request.Items {
			answer.Items[item.Item.ID] = events.Choice{Choice: request.Choices[0], Reasoning: "The demo only pretends to."}
		}
		if err := unlessRefused(p.Answer(p.ctx, request.Pipeline, request.Review, request.Role, answer)); err != nil {
			return err
		}
	}
	return nil
}

// spent returns the usage of a made-up model call with this many input tokens. price is in dollars per million tokens.
func spent(tokens int64, price, seconds float64) *events.Usage {
	const outputFactor = 5
	written := tokens / 20
	return &events.Usage{InputTokens: tokens, OutputTokens: written, CostUSD: new(price * float64(tokens+outputFactor*written) / 1e6), Seconds: seconds}
}
