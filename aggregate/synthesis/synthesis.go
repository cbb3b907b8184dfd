// Package synthesis is the policy for a committee of peers, specialists and leads. The most serious findings and
// verdicts decide, and the project's aims set the standard.
package synthesis

import (
	"cmp"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Name is the policy's name in a review's settings.
const Name = "synthesis"

// The verdict words.
const (
	Approve  = "approve"
	Concerns = "concerns"
	Block    = "block"
)

// The outcomes.
const (
	Approved            = "approved"
	ConditionalApproval = "conditional_approval"
	Blocked             = "blocked"
)

// The stages of a committee.
const (
	peers       = 1
	specialists = 2
	leads       = 3
)

const (
	bestScore             = 10
	defaultRequestTimeout = events.Duration(5 * time.Minute)
)

// Params are the policy's settings.
type Params struct {
	// Stages gives judges their stage, from 1 (peers) to 3 (leads), whatever their verdicts say.
	Stages map[string]int `json:"stages,omitempty"`
	// Bar is the standard that the work must meet. If it is empty, the goal in the aims may set it.
	Bar Bar `json:"bar,omitempty"`
	// Synthesizer asks that role to reason out the outcome, the score and the texts.
	Synthesizer bool `json:"synthesizer,omitzero"`
	// RequestTimeout is how long each request to the synthesizer waits.
	RequestTimeout events.Duration `json:"request_timeout,omitzero"`
}

// New returns the policy.
func New() aggregate.Policy {
	return latest{policy{version: 2, readWord: readWord, unanimityBlocks: true, spreadsConcerns: true}}
}

type latest struct{ policy }

// Earlier implements aggregate.Revised.
func (latest) Earlier() []aggregate.Policy { return []aggregate.Policy{policyV1} }

// policy is one version of the policy. Its fields are all that differs between versions.
type policy struct {
	version int
	// readWord returns a verdict's word in the tally, or "" if it has none. Its error is an *aggregate.NoVote.
	readWord func(verdict string) (string, error)
	// unanimityBlocks says that the change is blocked when every voting judge blocks.
	unanimityBlocks bool
	// spreadsConcerns says that the short list of concerns takes a serious finding from each judge before any other.
	spreadsConcerns bool
}

func (p policy) Describe() aggregate.Description {
	return aggregate.Description{Name: Name, Version: p.version, Summary: "sums up a committee's review in one verdict and score", Wording: []string{
		"executive_summary", "what_is_good", "what_is_concerning", "key_quotes", "limitations", "score_reason", "bar_quote", "fallback",
	}}
}

func (p policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	var params Params
	if err := brief.ReadParams(&params); err != nil {
		return nil, err
	}
	r := &rules{
		policy: p,
		stages: make(map[string]int, len(params.Stages)), bar: Bar(events.Fold(string(params.Bar))), aims: aimsOf(brief),
		consults: params.Synthesizer, requestTimeout: time.Duration(cmp.Or(params.RequestTimeout, defaultRequestTimeout)),
	}
	if !slices.Contains([]Bar{"", Production, Standard, Prototype}, r.bar) {
		return nil, events.Invalid.Errorf("params.bar is %.40q; it must be production, standard or prototype", params.Bar)
	}
	if r.requestTimeout < events.MinTimeout || r.requestTimeout > events.MaxTimeout {
		return nil, events.Invalid.Errorf("params.request_timeout is %s; it must be from %s to %s",
			params.RequestTimeout, events.MinTimeout, events.Duration(events.MaxTimeout))
	}
	if r.bar == "" && !brief.Locked {
		r.bar, r.barQuote = barOf(r.aims)
	}
	r.bar = cmp.Or(r.bar, Standard)
	if err := r.readStages(params.Stages); err != nil {
		return nil, err
	}
	return r, nil
}

// aimsOf reads context.aims. The sender chooses the context's shape, so any other shape just has no aims.
func aimsOf(brief aggregate.Brief) string {
	var context struct {
		Aims string `json:"aims"`
	}
	if aggregate.ReadFields("context", brief.Context, &context) != nil {
		return ""
	}
	return context.Aims
}

// rules are the policy as applied to one review.
type rules struct {
	policy
	stages         map[string]int // by folded name
	leads          []string       // those that the params name
	bar            Bar
	barQuote, aims string
	consults       bool
	requestTimeout time.Duration
}

func (r *rules) readStages(stages map[string]int) error {
	for _, judge := range lists.SortedKeys(stages) {
		stage := stages[judge]
		if stage < peers || stage > leads {
			return events.Invalid.Errorf("params.stages.%.200s is %d; a stage is 1 (peers), 2 or 3 (leads)", judge, stage)
		}
		if _, twice := r.stages[events.Fold(judge)]; twice {
			return events.Invalid.Errorf("params.stages names %.200q twice; names compare without regard to case, so keep one", judge)
		}
		r.stages[events.Fold(judge)] = stage
		if stage == leads {
			r.leads = append(r.leads, judge)
		}
	}
	return nil
}

func (r *rules) Check(v *events.Verdict) (string, error) {
	outOfRange := func(score *float64) bool { return score != nil && !(*score >= 0 && *score <= bestScore) }
	word, err := r.readWord(v.Verdict)
	switch {
	case err != nil:
		return "", err
	case word == "":
		return "", events.Invalid.Errorf("verdict is %.60q; send approve, concerns or block (or failed or abstain, which are not votes)", v.Verdict)
	case v.Stage < 0 || v.Stage > leads:
		return "", events.Invalid.Errorf("stage is %d; it must be 1 (peers), 2 or 3 (leads)", v.Stage)
	case outOfRange(v.Score):
		return "", events.Invalid.Errorf("score is %g; it must be from 0 to 10", *v.Score)
	case outOfRange(v.AimScore):
		return "", events.Invalid.Errorf("aim_score is %g; it must be from 0 to 10", *v.AimScore)
	}
	return word, nil
}

var wordsByStance = map[events.Stance]string{events.StanceApproves: Approve, events.StanceConcerns: Concerns, events.StanceRejects: Block}

func readWord(verdict string) (string, error) {
	return wordsByStance[events.StanceOf(verdict)], aggregate.CheckVoted(verdict)
}

func (r *rules) Decide(h aggregate.Hearing) aggregate.Ruling {
	ruling, _ := r.newCommittee(h).rule()
	return ruling
}
