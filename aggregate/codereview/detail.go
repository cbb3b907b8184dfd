package codereview

import "github.com/gavel/gavel/events"

// Detail is the policy's part of a decision. The findings themselves are the decision's, with the reported ones first.
type Detail struct {
	FailOn events.Level `json:"fail_on"`
	// Scope is the scope that was applied. It is ScopeAll for a review that was opened without a diff.
	Scope Scope `json:"scope"`
	// ChangedFiles is the number of files in the diff.
	ChangedFiles int `json:"changed_files,omitzero"`
	// Panel is the number of judges, other than scanners, who reviewed the change.
	Panel int `json:"panel"`
	// Needed is how many of them must raise a finding that has no other reason to be reported.
	Needed int    `json:"needed"`
	Counts Counts `json:"counts"`
	// Verification is set if a verifier was asked.
	Verification *Verification `json:"verification,omitempty"`
	// Expired lists the ignore rules that were not applied because their last day had passed.
	Expired []Ignore `json:"expired,omitempty"`
}

// Counts are the numbers of merged findings by standing. They include findings that were cut to fit the decision in a message.
type Counts struct {
	// Blocking counts the reported findings that fail the gate.
	Blocking    int `json:"blocking"`
	Reported    int `json:"reported"`
	Unconfirmed int `json:"unconfirmed"`
	OutOfScope  int `json:"out_of_scope"`
	Refuted     int `json:"refuted"`
	Ignored     int `json:"ignored"`
	// Dismissed counts the findings that a person dismissed, which the decision lists apart.
	Dismissed int `json:"dismissed"`
}

// Verification is what came of asking the verifier.
type Verification struct {
	Asked int `json:"asked"`
	// Confirmed and Refuted list findings by id. The others that were asked about keep their standing.
	Confirmed []string `json:"confirmed,omitempty"`
	Refuted   []string `json:"refuted,omitempty"`
	// Problem says why some findings got no answer.
	Problem string `json:"problem,omitempty"`
}

func (c *Counts) add(p *events.Point) {
	switch p.Standing {
	case events.StandingReported:
		c.Reported++
	case events.StandingUnconfirmed:
		c.Unconfirmed++
	case events.StandingOutOfScope:
		c.OutOfScope++
	case events.StandingRefuted:
		c.Refuted++
	case events.StandingIgnored:
		c.Ignored++
	}
	if p.MustFix {
		c.Blocking++
	}
}
