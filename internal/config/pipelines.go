package config

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Pipeline gives the settings of the reviews that open in one pipeline.
type Pipeline struct {
	// Policy is one of those that `gavel decide --help` lists. The default is `panel`.
	Policy string `yaml:"policy"`
	// Judges names the seats. The default is the policy's.
	Judges Names `yaml:"judges"`
	// Size is the number of seats, in place of `judges`. The first judges who send a verdict take them.
	Size int `yaml:"size"`
	// Quorum is the fewest votes that can decide. The default is more than half the seats.
	Quorum int `yaml:"quorum"`
	// Require lists the judges who must vote for there to be a decision, or is `all`.
	Require Names `yaml:"require"`
	// Close says when to stop waiting: `all` (the default), `certain` or `quorum`.
	Close events.CloseMode `yaml:"close"`
	// Timeout runs from a review's first event. The default is `10m`.
	Timeout events.Duration `yaml:"timeout"`
	// AskJudges sends a request to the role `judge` for each `opened` event, so that `gavel agent` starts on it.
	AskJudges bool `yaml:"ask_judges"`
	// Params are the policy's own settings.
	Params JSON `yaml:"params"`
	// Rule is a CEL expression over the decision that must hold for the gate to pass.
	Rule string `yaml:"rule"`
	// Limits bound the reviews that the pipeline opens.
	Limits Limits `yaml:"limits"`
	// Open is `implicit` (the default), or `explicit` to refuse verdicts for a review that has not been opened.
	Open aggregate.OpenMode `yaml:"open"`
	// Locked refuses an `opened` event that changes a setting.
	Locked bool `yaml:"locked"`
	// Retention is how long this pipeline's finished reviews are kept, in place of the top-level `retention`.
	Retention events.Duration `yaml:"retention"`
}

// Limits bound the reviews that one pipeline opens. There are none by default.
type Limits struct {
	// OpenReviews is the most reviews that may be undecided at once.
	OpenReviews int `yaml:"open_reviews"`
	// ReviewsPerMinute is the most reviews that may open in one minute.
	ReviewsPerMinute int `yaml:"reviews_per_minute"`
}

// Rules returns the pipelines as the core takes them.
func (c *Config) Rules() map[string]aggregate.Pipeline {
	rules := make(map[string]aggregate.Pipeline, len(c.Pipelines))
	for name, p := range c.Pipelines {
		rules[name] = p.rules()
	}
	return rules
}

func (p Pipeline) rules() aggregate.Pipeline {
	return aggregate.Pipeline{Open: p.Open, Locked: p.Locked, Retention: p.Retention, Limits: aggregate.Limits(p.Limits), Settings: events.Settings{
		Policy: events.Fold(p.Policy), Judges: p.Judges, Size: p.Size, Quorum: p.Quorum, Require: p.Require,
		Close: events.CloseMode(events.Fold(string(p.Close))), Timeout: p.Timeout, AskJudges: p.AskJudges, Params: json.RawMessage(p.Params),
		Rule: strings.TrimSpace(p.Rule),
	}}
}

func (c *Config) checkPipelines(engine *aggregate.Engine) error {
	for _, name := range lists.SortedKeys(c.Pipelines) {
		if err := cmp.Or(events.CheckPipeline(name), engine.Check(c.Pipelines[name].rules())); err != nil {
			return At(err, name)
		}
	}
	return nil
}
