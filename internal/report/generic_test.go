package report_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

// ownPolicy is a user's policy that presents its decisions.
type ownPolicy struct {
	aggregate.Policy
	present func() aggregate.Presentation
}

func (ownPolicy) Describe() aggregate.Description {
	return aggregate.Description{Name: "own", Version: 1}
}

func (p ownPolicy) Present(*events.Decision) aggregate.Presentation { return p.present() }

func usePolicy(t *testing.T, d *events.Decision, present func() aggregate.Presentation) {
	report.UsePolicies(aggregate.New(ownPolicy{present: present}))
	t.Cleanup(func() { report.UsePolicies(aggregate.New()) })
	d.Policy, d.PolicyVersion = "own", 1
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAUsersPolicyPresentsItsDetailInEveryView(t *testing.T) {
	result := decide(t, "panel-revised")
	d := result.Decision
	usePolicy(t, d, func() aggregate.Presentation {
		return aggregate.Presentation{
			Kind: "Release Check", Result: "amber", Facts: []aggregate.Fact{{Name: "Risk", Value: "7 of 9"}, {Name: "Unset"}},
			Sections: []aggregate.Section{{Heading: "Regions", List: []string{"Start small"}, Table: [][]string{{"Name", "Load"}, {"east"}, {"west", "3", "extra"}}}},
		}
	})
	text := render(t, result, markdown)
	wantAll(t, text, "Release Check: ", "** · amber", "**Risk:** 7 of 9", "### Regions", "- Start small", "| east |  |", "| west | 3 |\n", d.Findings[0].Title)
	wantAll(t, report.Summary(d), "amber")
	wantAll(t, report.Brief(d).Markdown(), "Risk", "7 of 9")
	if strings.Contains(text, "Unset") || strings.Contains(text, "consensus") {
		t.Errorf("an empty fact or the raw detail is shown in:\n%s", text)
	}
	d.Gate = events.GateNone
	if summary := report.Summary(d); strings.Contains(summary, "amber") {
		t.Errorf("an undecided review claims a result: %s", summary)
	}
}

func TestAUsersPresentationStaysText(t *testing.T) {
	result := decide(t, "vote")
	for _, text := range hostile {
		usePolicy(t, result.Decision, func() aggregate.Presentation {
			return aggregate.Presentation{
				Kind: text, Result: text, Facts: []aggregate.Fact{{Name: text, Value: text}},
				Sections: []aggregate.Section{{Heading: text, Text: text, List: []string{text}, Table: [][]string{{text}, {text}}}},
			}
		})
		outline(t, render(t, result, markdown))
	}
}

func TestAPresenterThatPanicsCostsOnlyItsOwnPart(t *testing.T) {
	result := decide(t, "panel-revised")
	usePolicy(t, result.Decision, func() aggregate.Presentation { panic("a bug") })
	wantAll(t, render(t, result, markdown), "NEEDS REVISION", "consensus", result.Decision.Findings[0].Title)
}
