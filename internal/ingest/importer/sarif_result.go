package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// scan is what a SARIF run's results refer to.
type scan struct {
	driver    *jsondoc.Node
	rules     []*jsondoc.Node
	ruleByID  map[string]*jsondoc.Node
	artifacts []*jsondoc.Node
	// extensions are the rules of each of the tool's plug-ins.
	extensions [][]*jsondoc.Node
	// overrides are the levels that the invocation gave to rules.
	overrides map[*jsondoc.Node]string
}

func newScan(run *jsondoc.Node) *scan {
	s := &scan{
		driver: run.Get("tool", "driver"), artifacts: run.Get("artifacts").Elements(),
		ruleByID: map[string]*jsondoc.Node{}, overrides: map[*jsondoc.Node]string{},
	}
	s.rules = s.driver.Get("rules").Elements()
	for _, extension := range run.Get("tool", "extensions").Elements() {
		s.extensions = append(s.extensions, extension.Get("rules").Elements())
	}
	for _, rules := range append([][]*jsondoc.Node{s.rules}, s.extensions...) {
		for _, rule := range rules {
			if id := rule.Get("id").Text(); id != "" && s.ruleByID[id] == nil {
				s.ruleByID[id] = rule
			}
		}
	}
	for _, override := range firstOf(run.Get("invocations")).Get("ruleConfigurationOverrides").Elements() {
		descriptor := override.Get("descriptor")
		if rule := s.rule(descriptor.Get("id").Text(), descriptor.Get("index"), descriptor); rule != nil {
			s.overrides[rule] = override.Get("configuration", "level").Text()
		}
	}
	return s
}

func elementAt[T any](list []T, index *jsondoc.Node) (element T) {
	if i, ok := index.Number(); ok && i >= 0 && i < float64(len(list)) {
		return list[int(i)]
	}
	return element
}

// rule finds a rule by its id, else by its index, else by the id that a sub-rule's id starts with.
func (s *scan) rule(id string, index, reference *jsondoc.Node) *jsondoc.Node {
	rules := s.rules
	if component := reference.Get("toolComponent", "index"); component != nil {
		rules = elementAt(s.extensions, component)
	}
	indexed := elementAt(rules, index)
	if indexed != nil && indexed.Get("id").Text() == id {
		return indexed
	}
	return cmp.Or(s.ruleByID[id], indexed, s.ruleByID[id[:max(strings.LastIndexByte(id, '/'), 0)]])
}

func (s *scan) finding(result *jsondoc.Node) (f events.Finding, err error) {
	reference := result.Get("rule")
	id := cmp.Or(result.Get("ruleId").Text(), reference.Get("id").Text())
	rule := s.rule(id, cmp.Or(result.Get("ruleIndex"), reference.Get("index")), reference)
	id = cmp.Or(id, rule.Get("id").Text())
	if f.Severity, err = s.level(result, rule); err != nil {
		return f, err
	}
	security := cmp.Or(result.Get("properties", "security-severity"), rule.Get("properties", "security-severity"))
	if raised := securityLevel(security); raised.Rank() > f.Severity.Rank() {
		f.Severity = raised
	}
	summary := strings.TrimSpace(rule.Get("shortDescription", "text").Text())
	message := cmp.Or(s.message(result.Get("message"), rule), summary, id)
	if message == "" {
		return f, errors.New("the result says nothing; give it a message.text")
	}
	if f.Title = headline(message, summary, id); f.Title != message {
		f.Detail = message
	}
	if id != "" {
		f.Detail = strings.TrimSpace(f.Detail + "\n\nRule " + id + " " + rule.Get("helpUri").Text())
	}
	if security != nil || securityWord.Match(rule.Get("properties", "tags").JSON()) || strings.Contains(message, "CWE-") {
		f.Category = "security"
	}
	f.Suggestion = firstOf(result.Get("fixes")).Get("description", "text").Text()
	f.Path, f.Line = s.location(firstOf(result.Get("locations")).Get("physicalLocation"))
	return f, nil
}

var securityWord = regexp.MustCompile(`(?i)security|cwe[-/]|owasp`)

func (s *scan) level(result, rule *jsondoc.Node) (events.Level, error) {
	level := result.Get("level").Text()
	if kind := events.Fold(result.Get("kind").Text()); kind != "" && kind != "fail" {
		level = cmp.Or(level, "none")
	}
	switch level = events.Fold(cmp.Or(level, s.overrides[rule], rule.Get("defaultConfiguration", "level").Text())); level {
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
		return events.Level(events.Fold(severity.Text()))
	case score >= 9:
		return events.Critical
	case score >= 7:
		return events.High
	case score >= 4:
		return events.Medium
	}
	return events.Low
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{\d+\}`)

// message returns a result's own text or its rule's template, with the arguments filled in.
func (s *scan) message(message, rule *jsondoc.Node) string {
	id := message.Get("id").Text()
	text := strings.TrimSpace(cmp.Or(message.Get("text").Text(), message.Text(), rule.Get("messageStrings", id, "text").Text(),
		s.driver.Get("globalMessageStrings", id, "text").Text(), message.Get("markdown").Text()))
	arguments := message.Get("arguments").Elements()
	if len(arguments) == 0 {
		return text
	}
	room := events.MaxEventBytes
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		i, err := strconv.Atoi(found[1 : len(found)-1])
		switch {
		case len(found) == 2:
			return found[:1]
		case err != nil || i >= len(arguments) || room < 0:
			return found
		}
		argument := arguments[i].Text()
		room -= len(argument)
		return argument
	})
}

var sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\s*\n`)

// headline is a short message as it is. For a long one it is the rule's summary, or the first sentence.
func headline(message, summary, ruleID string) string {
	const longest = 200
	switch {
	case len(message) <= longest:
	case summary != "" && (ruleID == "" || !strings.Contains(summary, ruleID)):
		message = summary
	default:
		if end := sentenceEnd.FindStringIndex(message); end != nil {
			message = message[:end[0]+1]
		}
	}
	return shorten(strings.Join(strings.Fields(message), " "), longest)
}

func (s *scan) location(physical *jsondoc.Node) (path string, line int) {
	artifact := physical.Get("artifactLocation")
	uri := cmp.Or(artifact.Get("uri"), elementAt(s.artifacts, artifact.Get("index")).Get("location", "uri")).Text()
	if start, ok := physical.Get("region", "startLine").Number(); ok && start > 0 && start <= math.MaxInt32 {
		line = int(start)
	}
	return strings.TrimPrefix(strings.TrimPrefix(events.Unescape(uri), "file://"), "./"), line
}
