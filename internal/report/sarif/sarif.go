// Package sarif writes decisions as SARIF 2.1.0.
package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// New gives each decision a run, and each merged finding a result.
func New(decisions []*events.Decision) Log {
	file := Log{Schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json", Version: "2.1.0"}
	for _, d := range decisions {
		file.Runs = append(file.Runs, newRun(d))
	}
	return file
}

func newRun(d *events.Decision) sarifRun {
	run := sarifRun{
		Tool: sarifTool{Driver: sarifDriver{Name: "gavel", InformationURI: "https://github.com/gavel/gavel"}},
		// What precedes the last slash is the category, within which a host tracks alerts from run to run.
		AutomationDetails: sarifAutomation{ID: "gavel/" + cmp.Or(d.Pipeline, d.Policy) + "/" + url.PathEscape(d.Review)},
		Invocations:       []sarifInvocation{{ExecutionSuccessful: d.Gate != events.GateNone}},
		Properties:        sarifDecision{Review: d.Review, Policy: d.Policy, Outcome: d.Outcome, Gate: d.Gate, Reason: d.Reason, Degraded: d.Degraded},
	}
	if d.Degraded || d.Gate == events.GateNone {
		run.Invocations[0].Notifications = []sarifNotification{{Level: "warning", Message: message(cmp.Or(d.Reason, d.Outcome))}}
	}
	rules, seen := map[string]int{}, map[string]int{}
	for _, p := range d.Findings {
		result := newResult(p)
		if _, known := rules[result.RuleID]; !known {
			rules[result.RuleID] = len(rules)
			run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, sarifRule{ID: result.RuleID, ShortDescription: message(describe(result.RuleID))})
		}
		result.RuleIndex = rules[result.RuleID]
		// The line is left out, so that an edit above a finding does not make it a new one.
		sum := sha256.Sum256([]byte(events.Fold(p.Title) + "\x00" + p.Path))
		fingerprint := fmt.Sprintf("%x", sum[:16])
		seen[fingerprint]++
		result.PartialFingerprints = map[string]string{"gavel/v1": fmt.Sprintf("%s:%d", fingerprint, seen[fingerprint])}
		run.Results = append(run.Results, result)
	}
	return run
}

func newResult(p events.Point) sarifResult {
	result := sarifResult{
		RuleID:     cmp.Or(strings.ReplaceAll(doc.Plain(p.Theme), " ", "-"), "finding"),
		Level:      level(p.Priority),
		Message:    message(resultText(p)),
		Properties: sarifFinding{ID: p.ID, Priority: p.Priority, MustFix: p.MustFix, Judges: p.Judges},
	}
	switch p.Change {
	case events.ChangeNew:
		result.BaselineState = "new"
	case events.ChangePersists:
		result.BaselineState = "unchanged"
	}
	if p.Path != "" {
		result.Locations = []sarifLocation{location(p.Path, p.Line)}
	}
	seen := map[sarifLocation]bool{location(p.Path, p.Line): true}
	for _, s := range p.Sources {
		if at := location(s.Path, s.Line); s.Path != "" && !seen[at] {
			result.RelatedLocations, seen[at] = append(result.RelatedLocations, at), true
		}
	}
	return result
}

func resultText(p events.Point) string {
	parts := []string{p.Title}
	if i := slices.IndexFunc(p.Sources, func(s events.Source) bool { return s.Detail != "" }); i >= 0 {
		parts = append(parts, p.Sources[i].Detail)
	}
	if i := slices.IndexFunc(p.Sources, func(s events.Source) bool { return s.Suggestion != "" }); i >= 0 {
		parts = append(parts, "Fix: "+p.Sources[i].Suggestion)
	}
	return strings.Join(append(parts, "Raised by "+strings.Join(p.Judges, ", ")+"."), "\n\n")
}

func level(priority events.Level) string {
	switch priority {
	case events.Critical, events.High:
		return "error"
	case events.Low:
		return "note"
	default:
		return "warning"
	}
}

// message keeps text from being read as SARIF's own markup: [links](…) and {0} placeholders.
func message(text string) sarifMessage {
	return sarifMessage{Text: markup.Replace(text)}
}

var (
	markup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	drive       = regexp.MustCompile(`^[A-Za-z]:/`)
)

func location(path string, line int) sarifLocation {
	path = strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "file://")
	if drive.MatchString(path) {
		path = "/" + path
	}
	uri := url.URL{Path: strings.TrimPrefix(path, "./")}
	if strings.HasPrefix(path, "/") {
		uri.Scheme = "file"
	}
	return sarifLocation{Physical: sarifPhysical{Artifact: sarifArtifact{URI: uri.String()}, Region: sarifRegion{StartLine: max(line, 0)}}}
}

// describe turns a theme into a heading.
func describe(theme string) string {
	words := []rune(strings.ReplaceAll(theme, "_", " "))
	return strings.ToUpper(string(words[:1])) + string(words[1:])
}
