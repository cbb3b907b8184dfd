package demo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/retry"
)

// Traffic plays made-up judges until ctx ends: pull requests with their attempts, a code review, and evaluations in batches.
func Traffic(ctx context.Context, c *client.Client) error {
	group, playing := errgroup.WithContext(ctx)
	p := player{c, playing, group}
	group.Go(p.pullRequests)
	group.Go(p.evaluations)
	group.Go(p.implement)
	group.Go(p.codeReview)
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

type player struct {
	*client.Client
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

// grader is a made-up model. Those that are swayed by length make the same mistakes.
type grader struct {
	name              string
	accuracy, seconds float64
	swayed            bool
}

var graders = []grader{{"large", 0.93, 2.4, false}, {"medium", 0.8, 1.3, false}, {"small", 0.86, 0.7, true}, {"distilled", 0.84, 0.5, true}, {"tiny", 0.72, 0.25, true}}

// evaluations fills one batch at once, so that there is a scorecard to see, and then one after another at leisure.
func (p player) evaluations() error {
	const pipeline, items = "answer-quality", 200
	random := rand.New(rand.NewPCG(1, 1))
	names := lists.Map(graders, func(g grader) string { return g.name })
	for night, gap := 1, 0.0; ; night, gap = night+1, 4 {
		batch := fmt.Sprint("night-", night)
		err := p.OpenBatch(p.ctx, pipeline, batch, events.BatchOpened{
			Title: fmt.Sprint("Support answers, night ", night), Reviews: items,
			Settings: events.Settings{Policy: "vote", Judges: names, Timeout: events.Duration(time.Hour)},
		})
		for item := 1; item <= items && err == nil; item++ {
			err = errors.Join(p.evaluate(random, pipeline, batch, fmt.Sprintf("%s/q-%03d", batch, item)), p.pause(gap))
		}
		if err != nil {
			return err
		}
	}
}

func (p player) evaluate(random *rand.Rand, pipeline, batch, review string) error {
	word := map[bool]string{true: "pass", false: "fail"}
	good, wordy := random.Float64() < 0.8, random.Float64() < 0.2
	if err := p.Open(p.ctx, pipeline, review, events.Opened{Batch: batch}); err != nil {
		return unlessRefused(err)
	}
	for _, g := range graders {
		right := random.Float64() < g.accuracy && (!g.swayed || !wordy)
		verdict := events.Verdict{Judge: g.name, Verdict: word[good == right]}
		after := g.seconds * (0.6 + random.ExpFloat64()/2)
		if random.Float64() < 0.015/g.seconds {
			verdict.Verdict, verdict.Reasoning = events.VerdictFailed, "The reply was not JSON."
		}
		p.group.Go(func() error { return p.vote(after, pipeline, review, verdict) })
	}
	return p.Label(p.ctx, pipeline, review, word[good])
}
