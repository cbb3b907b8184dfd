// Package panel is the policy that answers "is this proposal a go?". Judges
// approve or reject; their concerns, suggestions and praise are merged and ranked.
package panel

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// Name is the policy's name in a review's settings.
const Name = "panel"

// The words of the tally. A conditional approval is Approve.
const (
	Approve = "approve"
	Reject  = "reject"
)

// The outcomes.
const (
	Approved      = "approved"
	NeedsRevision = "needs_revision"
	Rejected      = "rejected"
)

// Consensus names the share of approvals among the votes cast.
type Consensus string

// The degrees of consensus.
const (
	Unanimous        Consensus = "unanimous"         // all
	StrongConsensus  Consensus = "strong_consensus"  // 3/4 or more
	Split            Consensus = "split"             // 1/2 or more
	MajorConcerns    Consensus = "major_concerns"    // 2/5 or more
	StrongOpposition Consensus = "strong_opposition" // less
)

// Params are the policy's settings.
type Params struct {
	// Veto lists the judges without whose approval a proposal is not approved.
	Veto []string `json:"veto,omitempty"`
	// Stages ask the judges a few at a time, and stop once enough of them agree.
	Stages []aggregate.Stage `json:"stages,omitempty"`
}

// Detail is the policy's part of a decision. Judges are in seat order.
type Detail struct {
	// Consensus is empty when the review lacked its quorum or a required judge.
	Consensus Consensus `json:"consensus,omitempty"`
	Approving []string  `json:"approving"`
	Rejecting []string  `json:"rejecting"`
	// Conditional are the approving judges who had conditions or concerns.
	Conditional []string `json:"conditional"`
	// VetoedBy are the judges whose veto stopped an approval.
	VetoedBy []string `json:"vetoed_by,omitempty"`
	// Dissent is the view of each judge in the minority. In a tie, it has those who reject.
	Dissent []Dissent `json:"dissent"`
	// Stage is the last stage that was asked, counted from 1. Asked lists every seat asked so far. Both are set only with Params.Stages.
	Stage int      `json:"stage,omitzero"`
	Asked []string `json:"asked,omitempty"`
}

// Dissent is one outvoted judge's view.
type Dissent struct {
	Judge string `json:"judge"`
	// Verdict is Approve or Reject.
	Verdict string `json:"verdict"`
	// View is the start of the judge's reasoning, or failing that its first finding or suggestion.
	View string `json:"view"`
}

// New returns the policy.
func New() aggregate.Policy {
	return latest{policy{version: 2, readParams: readParams, readWord: readWord, checkVoted: aggregate.CheckVoted, canEscalate: unrated}}
}

type latest struct{ policy }

// Earlier implements aggregate.Revised.
func (latest) Earlier() []aggregate.Policy { return []aggregate.Policy{policyV1} }

// policy is one version of the policy. Its fields are all that differs between versions.
type policy struct {
	version    int
	readParams func(aggregate.Brief) (Params, error)
	// readWord returns a verdict's word in the tally, or "" if it has none.
	readWord func(verdict string) (word string, conditional bool)
	// checkVoted returns an *aggregate.NoVote for a word that is no vote.
	checkVoted func(verdict string) error
	// canEscalate reports whether a rejection can make a point critical.
	canEscalate func(*events.Point) bool
}

func (p policy) Describe() aggregate.Description {
	return aggregate.Description{Name: Name, Version: p.version, Summary: "approves, returns or rejects a proposal", Size: 5, Wording: []string{"view"}}
}

func (p policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	params, err := p.readParams(brief)
	if err != nil {
		return nil, err
	}
	if len(params.Veto) > events.MaxSeats {
		return nil, events.TooLarge.Errorf("params.veto has more than %d judges, which is the limit", events.MaxSeats)
	}
	r := rules{policy: p}
	seats := brief.Settings.Judges
	for _, judge := range params.Veto {
		if err := events.CheckName("a name in params.veto", events.Fold(judge)); err != nil {
			return nil, err
		}
		if len(seats) > 0 && !named(seats, judge) {
			return nil, events.Invalid.Errorf("params.veto names %q, who has no seat; name %s, or add the judge to judges", judge, prose.Choices(seats))
		}
		if !named(r.veto, judge) {
			r.veto = append(r.veto, strings.TrimSpace(judge))
		}
	}
	return r, nil
}

func named(judges []string, judge string) bool {
	return slices.ContainsFunc(judges, func(name string) bool { return events.Fold(name) == events.Fold(judge) })
}

type rules struct {
	policy
	veto []string
}

// CountsVotes implements aggregate.VoteCounter: findings shape the report, but only votes decide.
func (rules) CountsVotes() {}

func (r rules) Check(v *events.Verdict) (string, error) {
	const remedy = `send "approve", "approve with conditions" or "reject"`
	if word, _ := r.readWord(v.Verdict); word != "" {
		return word, nil
	}
	if err := r.checkVoted(v.Verdict); err != nil {
		return "", err
	}
	if v.Verdict == "" {
		return "", events.Invalid.Errorf("verdict is missing; %s", remedy)
	}
	return "", events.Invalid.Errorf("verdict %q is not one that a panel counts; %s", v.Verdict, remedy)
}

func readWord(verdict string) (word string, conditional bool) {
	switch stance := events.StanceOf(verdict); {
	case stance.Approves():
		return Approve, stance == events.StanceConcerns
	case stance == events.StanceRejects:
		return Reject, false
	}
	return "", false
}

func (r rules) Decide(h aggregate.Hearing) aggregate.Ruling {
	votes := r.count(h)
	outcome := votes.outcome()
	if h.Short {
		outcome = events.OutcomeNoDecision
	}
	return r.ruling(h, votes, outcome)
}

func (r rules) ruling(h aggregate.Hearing, votes count, outcome string) aggregate.Ruling {
	detail := r.detail(votes, h, outcome)
	rank := ranker{canEscalate: r.canEscalate, hearing: h, detail: &detail, outcome: outcome}
	praise, suggestions := findPraise(h)
	ruling := aggregate.Ruling{
		Outcome:     outcome,
		Gate:        gate(outcome),
		Reason:      votes.reason(),
		Agreeing:    votes.agreeing(),
		Tally:       map[string]int{Approve: 0, Reject: 0},
		Findings:    rank.findings(h.Findings()),
		Suggestions: rank.suggestions(suggestions),
		Strengths:   rank.strengths(append(h.Strengths(), praise...)),
		Detail:      detail,
	}
	ruling.NextSteps = nextSteps(&ruling, &detail)
	return ruling
}

func gate(outcome string) events.Gate {
	switch outcome {
	case Approved:
		return events.GatePass
	case events.OutcomeNoDecision:
		return events.GateNone
	default:
		return events.GateFail
	}
}
