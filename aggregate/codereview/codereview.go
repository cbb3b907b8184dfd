// Package codereview is the policy for reviewing a change to code. Its gate follows the findings, not a count of votes.
//
// The judges' findings are rated (severity.go), sorted by scope and ignore rules, and merged (assess.go). Each merged
// finding then gets a standing from its support (support.go) and, optionally, from a verifier (verify.go).
package codereview

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Name is the policy's name in a review's settings.
const Name = "code_review"

// The outcomes. Only ChangesRequested fails the gate.
const (
	// Approved says that no finding is reported.
	Approved = "approved"
	// Commented says that findings are reported, and none of them blocks.
	Commented = "commented"
	// ChangesRequested says that a reported finding is at least as severe as Params.FailOn.
	ChangesRequested = "changes_requested"
)

// The words in the tally. A verdict that is only a list of findings has none.
const (
	wordApprove  = "approve"
	wordConcerns = "concerns"
	wordReject   = "reject"
)

// abstention matches the words with which a judge declines to review. Other non-votes, such as "pending", count as a judge that failed.
var abstention = regexp.MustCompile(`abst|n/a|applicable|opinion|no.?vote`)

// New returns the policy.
func New() aggregate.Policy { return policy{} }

type policy struct{}

func (policy) Describe() aggregate.Description {
	return aggregate.Description{
		Name: Name, Version: 1, Summary: "reports the findings on a change to code, and blocks on severe ones",
		NeedsEverySeat: true, Wording: []string{"problem"},
	}
}

func (policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	r := &rules{toleratesLoss: brief.QuorumStated || brief.Settings.Close == events.CloseQuorum}
	if err := brief.ReadParams(&r.params); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.params.normalise(), checkSeats(brief.Settings.Judges, r.params)); err != nil {
		return nil, err
	}
	if brief.Changes != nil {
		r.changes = brief.Changes.Index()
	}
	return r, nil
}

type rules struct {
	params Params
	// changes is nil for a review that was opened without a diff.
	changes *events.ChangeIndex
	// toleratesLoss says that the user chose how many votes are enough, so the review may pass without the others.
	toleratesLoss bool
}

// Check accepts any word that events.StanceOf knows, or a list of findings with no word.
func (r *rules) Check(v *events.Verdict) (string, error) {
	if v.Verdict == "" {
		if v.Findings == nil {
			return "", events.Invalid.Errorf(`the verdict has neither a word nor findings; send "findings", or "verdict": "approve" if there are none`)
		}
		return "", nil
	}
	word := events.Fold(v.Verdict)
	// This is GitHub's word for a review that has remarks, and neither approves nor rejects.
	if word == "comment" || word == Commented {
		return wordConcerns, nil
	}
	switch events.StanceOf(word) {
	case events.StanceApproves:
		return wordApprove, nil
	case events.StanceConcerns:
		return wordConcerns, nil
	case events.StanceRejects:
		return wordReject, nil
	case events.StanceAbstains:
		if abstention.MatchString(word) {
			return "", aggregate.CheckVoted(word)
		}
		return "", &aggregate.NoVote{Cause: fmt.Sprintf("It answered %.60q, which is read as a review that was not finished.", word)}
	case events.StanceFailed:
		return "", aggregate.CheckVoted(word)
	default:
		return "", events.Invalid.Errorf("verdict is %.60q; use approve, concerns, reject, abstain or failed, or send only findings", v.Verdict)
	}
}

func (r *rules) Decide(h aggregate.Hearing) aggregate.Ruling { return r.assess(h).ruling() }
