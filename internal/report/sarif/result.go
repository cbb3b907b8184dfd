package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// finding is a merged finding and the review that it is from.
type finding struct {
	events.Point
	review string
}

// results collects a run's results and the rules that they refer to.
type results struct {
	root  string
	all   []result
	rules []rule
	// size counts the bytes that came from the findings.
	size         int
	ruleIndex    map[string]int
	fingerprints map[string]int
}

func (r *results) add(f finding) {
	next := result{
		Level:      levelOf(f.Priority),
		Message:    newMessage(messageText(f.Point)),
		Properties: resultProperties{ID: f.ID, Review: f.review, Priority: f.Priority, MustFix: f.MustFix, Judges: f.Judges, Confidence: f.Confidence},
	}
	if events.Fold(f.Theme) == "security" {
		next.Properties.SecuritySeverity = securitySeverity[f.Priority]
	}
	next.RuleIndex = r.addRule(newRule(f.Point), next.Properties.SecuritySeverity)
	next.RuleID = r.rules[next.RuleIndex].ID
	switch f.Change {
	case events.ChangeNew:
		next.BaselineState = "new"
	case events.ChangePersists:
		next.BaselineState = "unchanged"
	}

	places := locations(f.Point, r.root)
	next.Locations = places[:1]
	next.RelatedLocations = places[1:]
	// The line is left out, so that an edit above a finding does not make it a new one.
	sum := sha256.Sum256([]byte(events.Fold(f.Title) + "\x00" + f.Path))
	hash := fmt.Sprintf("%x", sum[:16])
	r.fingerprints[hash]++
	next.Fingerprints.Gavel = fmt.Sprintf("%s:%d", hash, r.fingerprints[hash])
	// GitHub identifies alerts only by its own fingerprint. Its upload action computes one for a real file, so supply one only if there is no file.
	if places[0].Physical.Artifact.URI == wholeRepository {
		next.Fingerprints.GitHub = next.Fingerprints.Gavel
	}

	r.all = append(r.all, next)
	r.size += len(next.Message.Text) + len(next.RuleID) + len(f.review) + len(f.ID) + len(hash)
	for _, place := range places {
		r.size += len(place.Physical.Artifact.URI)
	}
}

// addRule returns the rule's index. GitHub shows a rule's security severity on
// all of its results, so the rule has one only if all its results have the same.
func (r *results) addRule(described rule, severity string) int {
	i, known := r.ruleIndex[described.ID]
	if !known {
		i = len(r.rules)
		r.ruleIndex[described.ID] = i
		if severity != "" {
			described.Properties = ruleProperties{Tags: []string{"security"}, SecuritySeverity: severity}
		}
		r.rules = append(r.rules, described)
	}
	if r.rules[i].Properties.SecuritySeverity != severity {
		r.rules[i].Properties.SecuritySeverity = ""
	}
	return i
}

// newRule describes a tool's own rule if the finding has one, and otherwise its theme.
// One rule serves many findings, so its texts say nothing about this one.
func newRule(p events.Point) rule {
	// GitHub takes an id of up to 255 characters.
	const longestID = 250
	id := wording.ClipBytes(cmp.Or(strings.ReplaceAll(doc.Plain(p.Theme), " ", "-"), "finding"), longestID)
	short := "Review finding: " + id
	full := "A judge raised this finding in a review, and gavel filed it under " + id + "."
	help := "The message says what is wrong and who raised it, with a fix if a judge gave one."
	if source := lists.Find(p.Sources, func(s events.Source) bool { return doc.Plain(s.Rule) != "" }); source.Rule != "" {
		name := wording.ClipBytes(doc.Plain(cmp.Or(source.Tool, source.Judge)), longestID)
		id = wording.ClipBytes(doc.Plain(source.Rule), longestID)
		short = name + ": " + id
		full = name + " reported this finding under its rule " + id + "."
		help += " The documentation of " + name + " explains the rule."
	}
	return rule{ID: id, ShortDescription: newMessage(short), FullDescription: newMessage(full), Help: newMessage(help)}
}

func messageText(p events.Point) string {
	const longestPart = 4000
	detail := cmp.Or(p.Details()...)
	fix := lists.Find(p.Sources, func(s events.Source) bool { return s.Suggestion != "" }).Suggestion
	parts := []string{p.Title}
	if detail != "" {
		parts = append(parts, detail)
	}
	if fix != "" {
		parts = append(parts, "Fix: "+fix)
	}
	parts = append(parts, "Raised by "+strings.Join(p.Judges, ", ")+".")
	for i, part := range parts {
		parts[i] = wording.Clip(part, longestPart)
	}
	return strings.Join(parts, "\n\n")
}

// securitySeverity maps each level to a score in the CVSS range that GitHub shows as that level.
var securitySeverity = map[events.Level]string{events.Critical: "9.5", events.High: "8.0", events.Medium: "5.5", events.Low: "2.0"}

func levelOf(priority events.Level) string {
	switch priority {
	case events.Critical, events.High:
		return "error"
	case events.Low:
		return "note"
	default:
		return "warning"
	}
}

var markup = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// newMessage keeps text from being read as SARIF's own markup: [links](…) and {0} placeholders.
func newMessage(text string) message { return message{Text: markup.Replace(text)} }
