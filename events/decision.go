package events

import (
	"encoding/json"
	"slices"
	"time"
)

// Gate is a decision's answer to "may this go ahead?".
type Gate string

// The gates. GateNone goes with OutcomeNoDecision and OutcomeCancelled.
const (
	GatePass Gate = "pass"
	GateFail Gate = "fail"
	GateNone Gate = "none"
)

// The outcomes that every policy shares.
const (
	OutcomeNoDecision = "no_decision"
	OutcomeCancelled  = "cancelled"
	// OutcomeRuleFailed goes with GateFail. The policy would have passed the review, but its rule does not hold.
	OutcomeRuleFailed = "rule_failed"
)

// OutcomeErased appears only in a batch's counts, for the reviews that were erased before they were decided.
const OutcomeErased = "erased"

// Trigger is what ended the wait for verdicts.
type Trigger string

// The triggers.
const (
	TriggerAll       Trigger = "all"
	TriggerCertain   Trigger = "certain"
	TriggerQuorum    Trigger = "quorum"
	TriggerTimeout   Trigger = "timeout"
	TriggerCancelled Trigger = "cancelled"
)

// SeatStatus says what a seat gave. Only Counted is a vote.
type SeatStatus string

// The statuses of a seat.
const (
	Counted   SeatStatus = "counted"
	Failed    SeatStatus = "failed"
	Abstained SeatStatus = "abstained"
	Missing   SeatStatus = "missing"
)

// Decision is the data of gavel.decision.v1. A review has exactly one.
type Decision struct {
	Pipeline      string `json:"pipeline"`
	Review        string `json:"review"`
	Title         string `json:"title"`
	Policy        string `json:"policy"`
	PolicyVersion int    `json:"policy_version"`
	// RulesVersion is the version of the core's rules that the review opened under. Zero stands for 1.
	RulesVersion int      `json:"rules_version,omitzero"`
	Settings     Settings `json:"settings"`

	// Revision, Supersedes and Batch are as the review was opened.
	Revision   string `json:"revision,omitempty"`
	Supersedes string `json:"supersedes,omitempty"`
	Batch      string `json:"batch,omitempty"`
	// SupersededBy names the later attempt that cancelled this one.
	SupersededBy string `json:"superseded_by,omitempty"`

	// Outcome is the policy's word, OutcomeNoDecision, OutcomeCancelled or OutcomeRuleFailed.
	Outcome string `json:"outcome"`
	Gate    Gate   `json:"gate"`
	// Reason says why the outcome is what it is. If any votes are missing, it starts by saying whose.
	Reason  string  `json:"reason"`
	Trigger Trigger `json:"trigger"`
	// Rule is set if the review has a rule and the policy gave a result.
	Rule *RuleResult `json:"rule,omitempty"`
	// Missing is the number of seats without a vote.
	Missing int `json:"missing"`
	// Degraded says that a missing vote might have changed the outcome.
	Degraded bool           `json:"degraded"`
	Judges   []Judge        `json:"judges"`
	Tally    map[string]int `json:"tally"`
	// Usage is the total for the judges, and for the agents who answered before the decision. It is nil if none reported any.
	Usage *Usage `json:"usage,omitempty"`

	// Findings, Suggestions and Strengths are merged and ranked.
	Findings    []Point `json:"findings"`
	Suggestions []Point `json:"suggestions"`
	Strengths   []Point `json:"strengths"`
	// Resolved are the findings of the revised review that no judge raised again.
	Resolved []Point `json:"resolved,omitempty"`
	// Dismissed are the findings that a person has said are not problems. They are not in Findings.
	Dismissed []Dismissed `json:"dismissed,omitempty"`
	NextSteps []string    `json:"next_steps"`
	// Detail is the policy's own result: the Detail type of the policy's package.
	Detail json.RawMessage `json:"detail,omitzero"`

	// Evidence is the log sequence of each event that the review accepted, and
	// EvidenceDigest a SHA-256 over those events as they are stored.
	Evidence       []uint64  `json:"evidence"`
	EvidenceDigest string    `json:"evidence_digest"`
	OpenedAt       time.Time `json:"opened_at"`
	DecidedAt      time.Time `json:"decided_at"`
	// Truncated says that texts and lists were cut to fit one message.
	Truncated bool `json:"truncated"`
}

// EventType implements Data.
func (*Decision) EventType() string { return TypeDecision }

// Judge is one seat in a decision. A seat that nobody took is not listed.
type Judge struct {
	Judge   string     `json:"judge"`
	Status  SeatStatus `json:"status"`
	Verdict string     `json:"verdict"`
	// Summary is the judge's reasoning, or why the seat has no vote.
	Summary       string   `json:"summary"`
	Score         *float64 `json:"score,omitempty"`
	Model         string   `json:"model,omitempty"`
	PromptVersion string   `json:"prompt_version,omitempty"`
	// BothOrders is copied from Verdict.BothOrders.
	BothOrders bool `json:"both_orders,omitzero"`
	// Refusal says why the judge's latest verdict was refused, if it was.
	Refusal string `json:"refusal,omitempty"`
	// HeardAt is when the judge's last accepted verdict was stored.
	HeardAt time.Time `json:"heard_at,omitzero"`
	// InheritedFrom names the earlier attempt that the verdict was given in.
	InheritedFrom string `json:"inherited_from,omitempty"`
	// Partial says that the judge voted without finishing, so its findings may be incomplete.
	Partial bool `json:"partial,omitzero"`
	// Usage is the total for the judge's verdicts in this attempt, including replaced ones.
	Usage *Usage `json:"usage,omitempty"`
}

// Change says whether a finding is new since the review that was revised.
type Change string

// The changes. A finding that is gone is in Decision.Resolved.
const (
	ChangeNew      Change = "new"
	ChangePersists Change = "persists"
)

// Standing says whether a code review reports a finding, or why it sets it aside. The other built-in policies leave it empty.
type Standing string

// The standings. Only a reported finding can fail the gate.
const (
	StandingReported    Standing = "reported"
	StandingUnconfirmed Standing = "unconfirmed"  // too few judges raised it
	StandingOutOfScope  Standing = "out_of_scope" // it is not about the change under review
	StandingRefuted     Standing = "refuted"      // a verifier found it wrong
	StandingIgnored     Standing = "ignored"      // an ignore rule or a dismissal covers it
)

// Point is one finding, suggestion or strength, merged from all who made it.
type Point struct {
	// ID depends only on the point's wording and place.
	ID       string `json:"id"`
	Title    string `json:"title"`
	Theme    string `json:"theme"`
	Priority Level  `json:"priority"`
	MustFix  bool   `json:"must_fix"`
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitzero"`
	// Standing, Why and Confidence are set on a code review's findings. Why explains
	// the standing, and Confidence is the estimated chance that the finding is real.
	Standing   Standing `json:"standing,omitempty"`
	Why        string   `json:"why,omitempty"`
	Confidence float64  `json:"confidence,omitzero"`
	// Change is set on the findings of a review that revises another.
	Change Change `json:"change,omitempty"`
	// Addresses is the ID of the finding that this suggestion proposes to fix, if any.
	Addresses string   `json:"addresses,omitempty"`
	Judges    []string `json:"judges"`
	// Sources holds every original. The first gave the title, which may have an advisory id added in front.
	Sources []Source `json:"sources"`
}

// Details returns the sources' distinct details. A scanner's come last, as they often only name its rule. In a code
// review, which shows the rule anyway, a detail that only names the rule is left out.
func (p Point) Details() []string {
	var written, scanned []string
	for _, s := range p.Sources {
		switch {
		case s.Detail == "", slices.Contains(written, s.Detail), slices.Contains(scanned, s.Detail):
		case s.Tool == "":
			written = append(written, s.Detail)
		case p.Standing == "" || s.Detail != "Rule "+s.Rule:
			scanned = append(scanned, s.Detail)
		}
	}
	return append(written, scanned...)
}

// Source is one judge's original wording of a Point.
type Source struct {
	Judge string `json:"judge"`
	// Index counts from 0 in that judge's list.
	Index      int    `json:"index"`
	Text       string `json:"text"`
	Detail     string `json:"detail,omitempty"`
	Severity   Level  `json:"severity,omitempty"`
	Category   string `json:"category,omitempty"`
	Path       string `json:"path,omitempty"`
	Line       int    `json:"line,omitzero"`
	Suggestion string `json:"suggestion,omitempty"`
	Structural bool   `json:"structural,omitzero"`
	// Tool is copied from the verdict, and the next three fields from the Finding.
	Tool        string `json:"tool,omitempty"`
	Rule        string `json:"rule,omitempty"`
	EndLine     int    `json:"end_line,omitzero"`
	Replacement string `json:"replacement,omitempty"`
	// EarlierRules is the rules version of the source's review, if that is not the latest. The core sets it
	// on the sources that it gives to a policy, so that aggregate.Merge knows it. It is never stored.
	EarlierRules int `json:"-"`
}
