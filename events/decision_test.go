package events_test

import (
	"slices"
	"testing"

	"github.com/gavel/gavel/events"
)

func TestAModelsExplanationComesBeforeAScannersRule(t *testing.T) {
	const why = "The name reaches the shell."
	p := events.Point{Sources: []events.Source{{Tool: "lint", Rule: "R1", Detail: "Rule R1"}, {}, {Detail: why}, {Detail: why}}}
	if got := p.Details(); !slices.Equal(got, []string{why, "Rule R1"}) {
		t.Errorf("got %q", got)
	}
	p.Standing = events.StandingReported
	if got := p.Details(); !slices.Equal(got, []string{why}) {
		t.Errorf("in a code review: got %q", got)
	}
}
