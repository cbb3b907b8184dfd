package scan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

var securityWord = regexp.MustCompile(`(?i)security|cwe[-/]|owasp`)

func (s *sarifIndex) addResult(run *Run, result *jsondoc.Node) error {
	if !result.IsObject() {
		return errors.New("a result must be an object")
	}
	if !isFinding(result) {
		return nil
	}
	reference := result.Get("rule")
	id := cmp.Or(result.Get("ruleId").Text(), reference.Get("id").Text())
	rule := s.rules.find(id, cmp.Or(result.Get("ruleIndex"), reference.Get("index")), reference)
	level, err := s.level(result, rule)
	if err != nil {
		return err
	}
	n := note{
		Finding: events.Finding{Rule: cmp.Or(id, rule.Get("id").Text()), Severity: level},
		message: s.message(result.Get("message"), rule),
		summary: strings.TrimSpace(rule.Get("shortDescription", "text").Text()),
		help:    rule.Get("helpUri").Text(),
	}
	security := cmp.Or(result.Get("properties", "security-severity"), rule.Get("properties", "security-severity"))
	if raised := securityLevel(security); raised.Rank() > level.Rank() {
		n.Severity = raised
	}
	// gavel's own SARIF marks a critical finding with this property, since the level is "error" for both critical and high.
	if events.Level(result.Get("properties", "priority").Text()) == events.Critical {
		n.Severity = events.Critical
	}
	if security != nil || securityWord.Match(rule.Get("properties", "tags").JSON()) || strings.Contains(n.message, "CWE-") {
		n.Category = "security"
	}
	s.place(&n, run, result)

	fix := result.Get("fixes").First()
	n.Suggestion = fix.Get("description", "text").Text()
	change := only(fix.Get("artifactChanges"))
	if edit := only(change.Get("replacements")); edit != nil && cleanPath(s.path(change.Get("artifactLocation"), run.root), run.root) == n.Path {
		n.replace(sarifRegion(edit.Get("deletedRegion")), edit.Get("insertedContent", "text").Text())
	}
	return run.add(n)
}

// place gives a finding the first of its result's locations that is in scope, or else the first of all.
func (s *sarifIndex) place(n *note, run *Run, result *jsondoc.Node) {
	moveTo := func(location *jsondoc.Node) {
		physical := location.Get("physicalLocation")
		n.Path = cleanPath(s.path(cmp.Or(physical.Get("artifactLocation"), result.Get("analysisTarget")), run.root), run.root)
		n.locate(sarifRegion(physical.Get("region")))
	}
	locations := result.Get("locations")
	for _, location := range locations.Elements() {
		moveTo(location)
		if run.keep == nil || run.keep(n.Finding) {
			return
		}
	}
	moveTo(locations.First())
}

// isFinding is false for a result that passed, is suppressed, or has gone since the baseline.
func isFinding(result *jsondoc.Node) bool {
	switch events.Fold(result.Get("kind").Text()) {
	case "pass", "notapplicable", "informational":
		return false
	}
	suppressions := result.Get("suppressions").Elements()
	suppressed := len(suppressions) > 0 && !slices.ContainsFunc(suppressions, isUnsettled)
	return !suppressed && events.Fold(result.Get("baselineState").Text()) != "absent"
}

// isUnsettled reports whether a suppression is under review, rejected or unreadable.
// Drafts of the standard called the status "state", and some tools still do.
func isUnsettled(suppression *jsondoc.Node) bool {
	status := events.Fold(cmp.Or(suppression.Get("status"), suppression.Get("state")).Text())
	return !suppression.IsObject() || status != "" && status != "accepted"
}

// level follows §3.27.10: the result's own level, then its invocation's override, then its rule's default.
func (s *sarifIndex) level(result, rule *jsondoc.Node) (events.Level, error) {
	level := result.Get("level").Text()
	switch kind := events.Fold(result.Get("kind").Text()); kind {
	case "", "fail":
	case "review", "open":
		level = cmp.Or(level, "none")
	default:
		return "", fmt.Errorf("kind is %.40q; SARIF has fail, review, open, pass, informational and notApplicable", kind)
	}
	overrides := elementAt(s.overrides, result.Get("provenance", "invocationIndex"))
	if overrides == nil && len(s.overrides) > 0 {
		overrides = s.overrides[0]
	}
	level = events.Fold(cmp.Or(level, overrides[rule], rule.Get("defaultConfiguration", "level").Text()))
	switch level {
	case "error":
		return events.High, nil
	case "warning", "":
		return events.Medium, nil
	case "note", "none", "info":
		return events.Low, nil
	}
	return "", fmt.Errorf("level is %.40q; SARIF has error, warning, note and none", level)
}

// securityLevel reads a word, or a score on the CVSS scale.
func securityLevel(severity *jsondoc.Node) events.Level {
	switch score, isNumber := severity.Number(); {
	case !isNumber:
		level, _ := events.ParseLevel(severity.Text()) // an unknown word leaves the severity as it is
		return level
	case score >= 9:
		return events.Critical
	case score >= 7:
		return events.High
	case score >= 4:
		return events.Medium
	}
	return events.Low
}

func sarifRegion(n *jsondoc.Node) region {
	return region{
		line: position(n.Get("startLine")), column: position(n.Get("startColumn")),
		endLine: position(n.Get("endLine")), endColumn: position(n.Get("endColumn")),
	}
}
