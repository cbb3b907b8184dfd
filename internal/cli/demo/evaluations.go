package demo

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

const answerQuality = "answer-quality"

// grader is a made-up model. Graders with swayed set all misjudge the same wordy answers.
type grader struct {
	name string
	// price is in dollars for a million tokens.
	accuracy, seconds, price float64
	swayed                   bool
}

var graders = []grader{
	{"large", 0.93, 2.4, 5, false}, {"medium", 0.8, 1.3, 1, false}, {"small", 0.86, 0.7, 0.3, true}, {"distilled", 0.84, 0.5, 0.2, true}, {"tiny", 0.72, 0.25, 0.1, true},
}

func graderNamed(name string) grader {
	return graders[slices.IndexFunc(graders, func(g grader) bool { return g.name == name })]
}

// evaluations plays the first two batches quickly, so that there is a scorecard and a baseline to look at. Later batches play slowly.
func (p player) evaluations() error {
	const items = 120
	names := lists.Map(graders, func(g grader) string { return g.name })
	for night := 1; ; night++ {
		batch := fmt.Sprint("night-", night)
		err := p.OpenBatch(p.ctx, answerQuality, batch, events.BatchOpened{
			Title: fmt.Sprint("Support answers, night ", night), Reviews: items,
			Settings: events.Settings{Policy: "vote", Judges: names, Timeout: events.Duration(time.Hour)},
		})
		gap := 0.0
		if night > 2 {
			gap = 4
		}
		for item := 1; item <= items && err == nil; item++ {
			err = errors.Join(p.evaluate(batch, night, item), p.pause(gap))
		}
		// A visitor may have changed the pipeline's settings so that it refuses the batch.
		if err := errors.Join(unlessRefused(err), p.pause(gap)); err != nil {
			return err
		}
	}
}

// evaluate plays one item, with the same random numbers every night. So nights differ in only two ways: some
// answers are broken on even nights, and one grader has a better prompt from the second night on.
func (p player) evaluate(batch string, night, item int) error {
	random := rand.New(rand.NewPCG(1, uint64(item))) //nolint:gosec // the demo repeats itself on purpose
	review := fmt.Sprintf("%s/q-%03d", batch, item)
	word := map[bool]string{true: "pass", false: "fail"}
	broken := night%2 == 0 && item%4 == 0
	good := random.Float64() < 0.8 && !broken
	wordy := random.Float64() < 0.2
	if err := p.Open(p.ctx, answerQuality, review, events.Opened{Batch: batch}); err != nil {
		return unlessRefused(err)
	}
	for _, g := range graders {
		verdict := events.Verdict{Judge: g.name, Model: g.name + "-1", PromptVersion: "v1", BothOrders: true}
		if g.name == "medium" && night > 1 {
			verdict.PromptVersion = "v2"
			g.accuracy += 0.08
		}
		right := random.Float64() < g.accuracy && (!g.swayed || !wordy)
		after := g.seconds * (0.6 + random.ExpFloat64()/2)
		verdict.Usage = spent(1500+random.Int64N(1000), g.price, after)
		switch mishap := random.Float64() * g.seconds; {
		case mishap < 0.008:
			verdict.Verdict = events.VerdictFailed
			verdict.Reasoning = "The reply was not JSON."
		case mishap < 0.018:
			verdict.Verdict = "abstain"
			verdict.Reasoning = "Its vote changed when the answer and the reference changed places."
		default:
			verdict.Verdict = word[good == right]
		}
		p.group.Go(func() error { return p.vote(after, answerQuality, review, verdict) })
	}
	return unlessRefused(p.Label(p.ctx, answerQuality, review, word[good]))
}
