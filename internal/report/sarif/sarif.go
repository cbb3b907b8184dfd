// Package sarif writes decisions as SARIF 2.1.0, within the rules by which GitHub code scanning accepts a file.
package sarif

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// GitHub refuses the whole file if it passes one of its limits.
const (
	maxRuns    = 20
	maxResults = 25_000
	// maxText bounds the findings' own text, so that the file stays under 10 MB when it is compressed.
	maxText = 8 << 20
)

// New returns a log with a run for each decision, or one run for all if they are too many.
// Paths under root, the repository's folder, are written relative to it.
func New(decisions []*events.Decision, root string) Log {
	log := Log{Schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", Version: "2.1.0"}
	groups := [][]*events.Decision{decisions}
	if len(decisions) <= maxRuns {
		groups = slices.Collect(slices.Chunk(decisions, 1))
	}
	taken := map[string]bool{}
	for _, group := range groups {
		r := newRun(group, root, maxText/len(groups))
		// GitHub tracks alerts within a category, which is the id up to its last slash. No two runs may share one.
		name := "gavel/" + cmp.Or(group[0].Pipeline, group[0].Policy)
		review := url.PathEscape(group[0].Review)
		if len(groups) > 1 {
			name += "/" + review
		}
		category := name
		for n := 2; taken[category]; n++ {
			category = fmt.Sprintf("%s/%d", name, n)
		}
		taken[category] = true
		r.AutomationDetails.ID = category + "/" + review
		log.Runs = append(log.Runs, r)
	}
	return log
}

// newRun returns a run with about room bytes of the findings' text at most.
func newRun(decisions []*events.Decision, root string, room int) run {
	r := run{Tool: tool{Driver: driver{Name: "gavel", InformationURI: "https://github.com/gavel/gavel"}}}
	var findings []finding
	for _, d := range decisions {
		for _, p := range d.Findings {
			// Write only reported findings. The others cannot be marked as suppressed instead, because GitHub opens an alert even for those.
			if p.Standing == "" || p.Standing == events.StandingReported {
				findings = append(findings, finding{p, d.Review})
			}
		}
	}
	// A decision's findings are ranked already.
	if len(decisions) > 1 {
		slices.SortStableFunc(findings, func(a, b finding) int { return b.Priority.Rank() - a.Priority.Rank() })
	}
	results := results{root: root, ruleIndex: map[string]int{}, fingerprints: map[string]int{}}
	for _, f := range findings {
		if len(results.all) < maxResults && results.size < room {
			results.add(f)
		}
	}
	r.Results = results.all
	r.Tool.Driver.Rules = results.rules
	r.Invocations = []invocation{newInvocation(decisions, len(findings)-len(results.all))}
	if len(decisions) == 1 {
		d := decisions[0]
		r.Properties = &runProperties{Review: d.Review, Policy: d.Policy, Outcome: d.Outcome, Gate: d.Gate, Reason: d.Reason, Degraded: d.Degraded}
	}
	return r
}

func newInvocation(decisions []*events.Decision, leftOut int) invocation {
	const mostWarnings = 100
	i := invocation{ExecutionSuccessful: true}
	warn := func(text string) {
		i.Notifications = append(i.Notifications, notification{Level: "warning", Message: newMessage(text)})
	}
	if leftOut > 0 {
		warn(wording.Count(leftOut, "finding") + " of the lowest rank did not fit GitHub's limits. The JSON format has them all.")
	}
	for _, d := range decisions {
		if d.Gate == events.GateNone {
			i.ExecutionSuccessful = false
		}
		if !d.Degraded && d.Gate != events.GateNone || len(i.Notifications) >= mostWarnings {
			continue
		}
		text := cmp.Or(d.Reason, d.Outcome)
		if len(decisions) > 1 {
			text = d.Review + ": " + text
		}
		warn(text)
	}
	return i
}
