package arbitration

import (
	"fmt"
	"slices"
)

// Category is one part of a candidate's 100 points.
type Category struct {
	// Name is the key in scores and notes, and Title the heading in a report.
	Name, Title string
	Most        float64
}

// The categories that a package can supply.
const (
	tddCompliance   = "tdd_compliance"
	testCoverage    = "test_coverage"
	simplicityBonus = "simplicity_bonus"
)

var categories = [...]Category{
	{"syntax_structure", "Syntax and structure", 20},
	{tddCompliance, "TDD compliance", 10},
	{testCoverage, "Test coverage", 15},
	{"test_quality", "Test quality", 15},
	{"functional_correctness", "Functional correctness", 20},
	{"code_quality", "Code quality", 15},
	{simplicityBonus, "Simplicity", 5},
}

// Categories returns the seven categories, in a report's order.
func Categories() []Category { return slices.Clone(categories[:]) }

// bands map a figure to points: the first band whose from is at most the figure applies. They are listed highest first.
type bands []struct{ from, points float64 }

var (
	cycleBands      = bands{{10, 10}, {5, 7}, {0, 4}}
	coverageBands   = bands{{95, 15}, {90, 12}, {85, 10}, {80, 7}, {75, 5}}
	simplicityBands = bands{{80, 5}, {60, 3}, {40, 1}}
)

func (b bands) points(figure float64) float64 {
	for _, band := range b {
		if figure >= band.from {
			return band.points
		}
	}
	return 0
}

// measure returns the package's points in a category, and a note on why. The note is empty if the package has no figure for it.
func (p Package) measure(category string) (points float64, note string) {
	switch {
	case category == tddCompliance && p.TDDWorkflow != Workflow{}:
		return p.TDDWorkflow.measure()
	case category == testCoverage && p.TestCoverage.Percent() != nil:
		return p.TestCoverage.measure()
	case category == simplicityBonus && p.SimplicityScore != nil:
		return simplicityBands.points(*p.SimplicityScore), fmt.Sprintf("simplicity score %v", *p.SimplicityScore)
	}
	return 0, ""
}

func (w Workflow) measure() (float64, string) {
	switch {
	case w.TestsWrittenFirst == nil:
		return 0, "no record that tests were written first"
	case !*w.TestsWrittenFirst:
		return 0, "tests not written first"
	case w.Cycles == nil:
		return cycleBands.points(0), "tests first, cycles not recorded"
	case *w.Cycles == 1:
		return cycleBands.points(1), "tests first, 1 cycle"
	default:
		return cycleBands.points(*w.Cycles), fmt.Sprintf("tests first, %v cycles", *w.Cycles)
	}
}

func (c Coverage) measure() (float64, string) {
	note := fmt.Sprintf("%v%% of lines", *c.Percent())
	if c.LinePercent == nil {
		note = fmt.Sprintf("%v%%, estimated", *c.Percent())
	}
	if c.BranchPercent != nil {
		note += fmt.Sprintf("; %v%% of branches", *c.BranchPercent)
	}
	return coverageBands.points(*c.Percent()), note
}
