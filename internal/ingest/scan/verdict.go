package scan

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// Verdict returns the run's verdict under a judge's name, and a warning for each thing that it had to leave out.
func (r *Run) Verdict(judge string) (v *events.Verdict, warnings []string) {
	v = &events.Verdict{Judge: judge, Tool: wording.ClipWithin(cmp.Or(r.tool, judge), events.MaxNameBytes)}
	if r.version != "" {
		v.Model = r.tool + " " + r.version
	}
	r.trim(events.MaxFindings)
	var found tally
	for _, result := range r.results {
		v.Findings = append(v.Findings, result.Finding)
		found[result.Severity.Rank()]++
	}
	r.conclude(v, found)
	if r.dropped != (tally{}) {
		warning := fmt.Sprintf("findings outside the change are left out, to meet the limit of %d for a judge: %s", events.MaxFindings, r.dropped)
		warnings = append(warnings, warning)
		v.Reasoning += " Further " + warning + "."
	}
	if fitEvent(v) {
		warnings = append(warnings, "the findings' longer texts are cut, to fit the limit of 512 KiB for a verdict")
	}
	return v, warnings
}

// conclude gives the verdict its word and its reasoning.
func (r *Run) conclude(v *events.Verdict, found tally) {
	v.Reasoning = "Findings of the scan: " + found.String() + "."
	switch {
	case found[events.Critical.Rank()]+found[events.High.Rank()] > 0:
		v.Verdict = "block"
	case len(v.Findings) > 0:
		v.Verdict = "concerns"
	default:
		v.Verdict = "approve"
		v.Reasoning = "The scan found nothing."
	}
	if len(r.failures) == 0 {
		return
	}
	// What an unfinished scan found may still fail the gate, but the scan never helps to pass it.
	if v.Verdict == "block" {
		v.Partial = true
	} else {
		v.Verdict = events.VerdictFailed
	}
	v.Reasoning = "The scan did not finish: " + r.causes() + "."
	if len(v.Findings) > 0 {
		v.Reasoning += " Findings so far: " + found.String() + "."
	}
}

func (r *Run) causes() string {
	const most = 3
	if len(r.failures) <= most {
		return strings.Join(r.failures, "; ")
	}
	return fmt.Sprintf("%s; and %d more", strings.Join(r.failures[:most], "; "), len(r.failures)-most)
}

// fitEvent cuts the findings' texts until the verdict fits one event, and reports whether it had to.
// Some scanners repeat a page of advice in every result.
func fitEvent(v *events.Verdict) (cut bool) {
	const envelope, shortestTitle = 4 << 10, 100
	for limit := 2000; limit > 0; limit = limit * 2 / 3 {
		if data, err := json.Marshal(v); err != nil || len(data) <= events.MaxEventBytes-envelope {
			break
		}
		cut = true
		for i := range v.Findings {
			f := &v.Findings[i]
			f.Title = wording.ClipBytes(f.Title, max(limit, shortestTitle))
			f.Detail = wording.ClipBytes(f.Detail, limit)
			f.Suggestion = wording.ClipBytes(f.Suggestion, limit)
			// Part of a replacement would be wrong code.
			if len(f.Replacement) > limit {
				f.Replacement = ""
			}
		}
	}
	return cut
}
