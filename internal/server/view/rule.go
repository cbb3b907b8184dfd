package view

import (
	"github.com/gavel/gavel/aggregate"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Rule is a review's rule, and what it made of the decision.
type Rule struct {
	Expression string `json:"expression"`
	State      Badge  `json:"state"`
	// Unmet are the conditions that are false.
	Unmet []string `json:"unmet,omitempty"`
	Note  string   `json:"note,omitempty"`
}

// ruleOf returns nil for a review without a rule.
func ruleOf(s *aggregate.Status) *Rule {
	if s.Settings.Rule == "" {
		return nil
	}
	rule := &Rule{Expression: s.Settings.Rule}
	switch d := s.Decision; {
	case d == nil:
		rule.State = Badge{"Not checked yet", Busy}
		rule.Note = "The gate passes only if the policy passes it and this holds."
	case d.Rule == nil:
		rule.State = Badge{"Not checked", doc.Muted}
		rule.Note = "The policy gave no result to check."
	case d.Rule.Holds:
		rule.State = Badge{"Holds", doc.Good}
	case len(d.Rule.Unmet) == 0:
		rule.State = Badge{"Could not be evaluated", doc.Warning}
		rule.Note = d.Rule.Explain()
	default:
		rule.State = Badge{"Does not hold", doc.Bad}
		rule.Unmet = d.Rule.Unmet
	}
	return rule
}
