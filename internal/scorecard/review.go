// Package scorecard measures judges and panels from past reviews, and learns vote settings from them.
package scorecard

import (
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Review is one decided review, or one item of a vote table, in terms that are the same under every policy.
type Review struct {
	// ID is the review's or the item's, and Label its label as it was given.
	ID    string `json:"id,omitzero"`
	Label string `json:"label,omitzero"`
	// DisputedTruth replaces Truth if the review was picked for labelling because judges disagreed. It is used for learning, but not for accuracy.
	DisputedTruth    string `json:"disputed_truth,omitzero"`
	pickedAsDisputed bool
	// Truth is what the label says. Answer is what the panel said. Both use the words of Ballot.Answer. Truth is
	// empty if there is no label that the policy understands. Answer is empty if there was no result.
	Truth   string   `json:"truth,omitzero"`
	Answer  string   `json:"answer,omitzero"`
	Ballots []Ballot `json:"ballots,omitzero"`
	// ByMajority says that Answer is the plain majority's, and not a decision that was really made.
	ByMajority bool `json:"by_majority,omitzero"`
	// Unusable says that there is a label, but not one that the policy understands.
	Unusable bool `json:"unusable,omitzero"`
	// Learnable says that each ballot's Answer is a label for the vote policy, so that Calibrate can learn from it.
	Learnable bool `json:"learnable,omitzero"`
	// CutShort says that a stage settled the review before every judge was asked.
	CutShort bool `json:"cut_short,omitzero"`
	// CodeReview is set if the policy is code_review. Checked lists the findings whose truth is known.
	CodeReview bool      `json:"code_review,omitzero"`
	Checked    []Checked `json:"checked,omitzero"`
}

// Ballot is what one judge did in one review.
type Ballot struct {
	Judge  string            `json:"judge,omitzero"`
	Status events.SeatStatus `json:"status,omitzero"`
	// Model, PromptVersion and BothOrders are as in its verdict.
	Model         string `json:"model,omitzero"`
	PromptVersion string `json:"prompt_version,omitzero"`
	BothOrders    bool   `json:"both_orders,omitzero"`
	// TimedOut marks a missing vote that the review waited for until its deadline.
	TimedOut bool `json:"timed_out,omitzero"`
	// Took is the time from the review's opening to the verdict, if Timed.
	Took  time.Duration `json:"took_ns,omitzero"`
	Timed bool          `json:"timed,omitzero"`
	// Vote, Items or Score is compared with the other judges'. Answer, if set, is compared with the truth.
	Vote   string            `json:"vote,omitzero"`
	Answer string            `json:"answer,omitzero"`
	Items  map[string]string `json:"items,omitzero"`
	Score  *float64          `json:"score,omitzero"`
	// Decisive says that the result would have been different without this judge.
	Decisive bool `json:"decisive,omitzero"`
	// Usage is the verdict's tokens and cost. Inherited is set if the verdict, and so its cost, comes from an earlier attempt.
	Usage     *events.Usage `json:"usage,omitzero"`
	Inherited bool          `json:"inherited,omitzero"`
}

// History is some of one pipeline's reviews, or a vote table.
type History struct {
	// Pipeline is empty for a table.
	Pipeline string   `json:"pipeline,omitzero"`
	Reviews  []Review `json:"reviews,omitzero"`
	// Partial says that the log may have older reviews than these.
	Partial bool `json:"partial,omitzero"`
	// Pass is the params.pass of the latest review, if that was a vote.
	Pass []string `json:"pass,omitzero"`
}

func (r *Review) majority() string {
	if !r.quorate() {
		return ""
	}
	return r.tally().leader()
}

// credit returns 1 if the panel was right and 0 if it was wrong. For a plain majority's tie, it returns the chance of being right.
func (r *Review) credit() float64 {
	switch {
	case r.Answer == r.Truth:
		return 1
	case r.ByMajority && r.Answer == "":
		return r.majorityCredit()
	}
	return 0
}

// majorityCredit returns the chance that the majority is right if a tie is broken at random.
// Counting ties as wrong would make every rule that breaks them look better than it is.
func (r *Review) majorityCredit() float64 {
	votes := r.tally()
	if !r.quorate() || votes[r.Truth] == 0 {
		return 0
	}
	tied := 0
	for _, n := range votes {
		if n > votes[r.Truth] {
			return 0
		}
		if n == votes[r.Truth] {
			tied++
		}
	}
	return 1 / float64(tied)
}

func (r *Review) votes() (n int) {
	return lists.Count(r.Ballots, func(b Ballot) bool { return b.Status == events.Counted })
}

// quorate applies the default quorum: more than half the seats.
func (r *Review) quorate() bool { return 2*r.votes() > len(r.Ballots) }

type tally map[string]int

func (r *Review) tally() tally {
	t := tally{}
	for _, b := range r.Ballots {
		if b.Answer != "" {
			t[b.Answer]++
		}
	}
	return t
}

// leader returns the word with the most votes, or "" for a tie.
func (t tally) leader() (leader string) {
	most := 0
	for word, n := range t {
		if n > most {
			leader = word
			most = n
		} else if n == most {
			leader = ""
		}
	}
	return leader
}
