package importer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// addSARIF reads each run as one judge's verdict.
func (c *collector) addSARIF(o object) error {
	if version := o.Get("version").Text(); version != "" && !strings.HasPrefix(version, "2.1") {
		return o.place.Errorf("this is SARIF %.20s; have the tool write SARIF 2.1.0", version)
	}
	runs := o.Get("runs").Elements()
	if len(runs) == 0 || len(runs) > events.MaxSeats {
		return o.place.Errorf("the SARIF log has %d runs; a review takes from 1 to %d", len(runs), events.MaxSeats)
	}
	d, err := c.draft(policySynthesis, o.place)
	if err != nil {
		return err
	}
	if len(d.scanners)+len(runs) > events.MaxSeats {
		return o.place.Errorf("with this log there are more than %d runs, which is the limit of seats; give fewer at a time", events.MaxSeats)
	}
	for i, run := range runs {
		place := o.place.at(0).element("runs", i)
		v, err := readRun(object{run, place})
		if err != nil {
			return err
		}
		if fitEvent(v) {
			c.warnf(place, "the findings' longer texts are cut, to fit the limit of 512 KiB for a verdict")
		}
		// A second run of a tool covers other files or rules, so it must not replace the first.
		tool := cmp.Or(c.Judge, v.Judge, o.place.stem(), "scanner")
		v.Judge = tool
		for n := 2; AllSeated([]string{v.Judge}, d.scanners); n++ {
			v.Judge = fmt.Sprintf("%s (%d)", tool, n)
		}
		d.scanners = append(d.scanners, v.Judge)
		d.Messages = append(d.Messages, Message{Place: place, Sender: v.Judge, Data: v, scan: true})
	}
	return nil
}

func readRun(o object) (*events.Verdict, error) {
	driver := o.Get("tool", "driver")
	if driver == nil {
		return nil, o.place.Errorf("the run has no tool.driver; have the tool write SARIF 2.1.0")
	}
	v := &events.Verdict{Judge: strings.TrimSpace(driver.Get("name").Text()), Verdict: "approve"}
	if version := cmp.Or(driver.Get("semanticVersion").Text(), driver.Get("version").Text()); version != "" {
		v.Model = v.Judge + " " + version
	}
	run := newScan(o.Node)
	for i, result := range o.Get("results").Elements() {
		if !result.IsObject() {
			return nil, o.place.Errorf("results[%d] must be an object", i)
		}
		if !isFinding(result) {
			continue
		}
		finding, err := run.finding(result)
		if err != nil {
			return nil, o.place.Errorf("results[%d]: %w", i, err)
		}
		if v.Findings = append(v.Findings, finding); len(v.Findings) > events.MaxFindings {
			return nil, o.place.Errorf("the run has more than %d findings, which is the limit for a judge; scan less at a time, or raise the tool's threshold", events.MaxFindings)
		}
	}
	conclude(v, o.Node)
	return v, nil
}

// isFinding leaves out what passed, was suppressed or has gone since the baseline.
func isFinding(result *jsondoc.Node) bool {
	switch events.Fold(result.Get("kind").Text()) {
	case "pass", "notapplicable", "informational":
		return false
	}
	suppressions := result.Get("suppressions").Elements()
	contested := slices.ContainsFunc(suppressions, func(s *jsondoc.Node) bool {
		status := events.Fold(s.Get("status").Text())
		return status == "underreview" || status == "rejected"
	})
	return (len(suppressions) == 0 || contested) && events.Fold(result.Get("baselineState").Text()) != "absent"
}

// conclude gives the run's verdict. A tool that broke down before it found anything has not approved.
func conclude(v *events.Verdict, run *jsondoc.Node) {
	success := events.Fold(firstOf(run.Get("invocations")).Get("executionSuccessful").Text())
	count := map[events.Level]int{}
	for _, finding := range v.Findings {
		count[finding.Severity]++
	}
	var counts []string
	for _, level := range []events.Level{events.Critical, events.High, events.Medium, events.Low} {
		if count[level] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count[level], level))
		}
	}
	switch {
	case len(counts) == 0 && (success == "false" || success == "" && !run.Has("results")):
		v.Verdict, v.Reasoning = events.VerdictFailed, "The scan did not finish."
		return
	case len(counts) == 0:
		v.Reasoning = "The scan found nothing."
		return
	case count[events.Critical]+count[events.High] > 0:
		v.Verdict = "block"
	default:
		v.Verdict = "concerns"
	}
	v.Reasoning = "Findings of the scan: " + strings.Join(counts, ", ") + "."
	if success == "false" {
		v.Reasoning += " It reported an error, so there may be more."
	}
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
			f.Title, f.Detail, f.Suggestion = shorten(f.Title, max(limit, shortestTitle)), shorten(f.Detail, limit), shorten(f.Suggestion, limit)
		}
	}
	return cut
}
