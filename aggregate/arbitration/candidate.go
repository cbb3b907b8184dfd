package arbitration

import (
	"cmp"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// The results of a candidate's validation. Only an approved candidate is scored.
const (
	validationApproved = "approved"
	validationBlocked  = "blocked"
)

// candidate is an item's fields: one competing solution.
type candidate struct {
	ID string `json:"-"`
	// Validation is validationApproved by default.
	Validation string
	// Blockers say why validation blocked the candidate.
	Blockers prose.Free
	Package  Package
}

// Package is the measured part of a solution package. A nil figure is one that it lacks.
type Package struct {
	TestCoverage Coverage `json:"test_coverage,omitzero"`
	TDDWorkflow  Workflow `json:"tdd_workflow,omitzero"`
	// SimplicityScore runs from 0 to 100. Higher is simpler.
	SimplicityScore *float64 `json:"simplicity_score,omitempty"`
}

// Coverage is a solution's test coverage. Branch coverage is shown, not scored.
type Coverage struct {
	LinePercent      *float64 `json:"line_coverage_percent,omitempty"`
	EstimatedPercent *float64 `json:"estimated_coverage_percent,omitempty"`
	BranchPercent    *float64 `json:"branch_coverage_percent,omitempty"`
}

// Percent is the coverage that is scored: of lines, else the estimate, else nil.
func (c Coverage) Percent() *float64 { return cmp.Or(c.LinePercent, c.EstimatedPercent) }

// Workflow is how a solution's tests were written.
type Workflow struct {
	TestsWrittenFirst *bool    `json:"tests_written_first,omitempty"`
	Cycles            *float64 `json:"red_green_refactor_cycles,omitempty"`
}

// readCandidate reads and validates an item's fields. Its errors are refusals.
func (p policy) readCandidate(item events.Item) (candidate, error) {
	var c candidate
	field := "items." + item.ID
	if err := aggregate.ReadFields(field, item.Fields, &c); err != nil {
		return c, err
	}
	c.ID = item.ID
	c.Validation = p.readValidation(cmp.Or(events.Fold(c.Validation), validationApproved))
	switch c.Validation {
	case validationApproved:
		return c, c.Package.check(field + ".package")
	case validationBlocked:
		return c, nil
	default:
		return c, events.Invalid.Errorf("%s.validation is %.40q; use approved or blocked", field, c.Validation)
	}
}

// readValidation blocks a candidate whose validation refused it or did not finish.
func readValidation(word string) string {
	switch stance := events.StanceOf(word); {
	case stance.Approves():
		return validationApproved
	case stance == events.StanceRejects || stance == events.StanceFailed:
		return validationBlocked
	}
	return word
}

func (p Package) check(field string) error {
	if cycles := p.TDDWorkflow.Cycles; cycles != nil && *cycles < 0 {
		return events.Invalid.Errorf("%s.tdd_workflow.red_green_refactor_cycles is %v; give 0 or more", field, *cycles)
	}
	return cmp.Or(
		checkPercent(field+".test_coverage.line_coverage_percent", p.TestCoverage.LinePercent),
		checkPercent(field+".test_coverage.estimated_coverage_percent", p.TestCoverage.EstimatedPercent),
		checkPercent(field+".simplicity_score", p.SimplicityScore),
	)
}

func checkPercent(field string, figure *float64) error {
	if figure != nil && (*figure < 0 || *figure > 100) {
		return events.Invalid.Errorf("%s is %v; give a number from 0 to 100", field, *figure)
	}
	return nil
}
