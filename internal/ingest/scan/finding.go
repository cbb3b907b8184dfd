package scan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// note is one of a tool's results, before it becomes a finding.
type note struct {
	events.Finding
	// message is the tool's whole text. summary is its rule's short description, and help is the rule's URL.
	message, summary, help string
	// level is the tool's word for the severity. Without one, the finding keeps the severity that it has.
	level string
}

// add turns a tool's result into a finding.
func (r *Run) add(n note) error {
	f := n.Finding
	if level, known := events.ParseLevel(n.level); known {
		f.Severity = level
	} else if strings.TrimSpace(n.level) != "" {
		// Do not guess: a guess that is too low could let the gate pass.
		return fmt.Errorf("the severity %.40q is unknown; have the tool write error, warning or info", n.level)
	}
	message := cmp.Or(strings.TrimSpace(n.message), n.summary, f.Rule)
	if message == "" {
		return errors.New("the result says nothing; give it a message")
	}
	f.Title = headline(message, n.summary, f.Rule)
	if f.Title != message {
		f.Detail = message
	}
	if f.Rule != "" {
		f.Detail = strings.TrimSpace(f.Detail + "\n\nRule " + f.Rule + " " + n.help)
	}
	f.Rule = wording.ClipWithin(f.Rule, events.MaxNameBytes)
	f.Path = cleanPath(f.Path, r.root)
	if f.EndLine <= f.Line || f.Line == 0 {
		f.EndLine = 0
	}
	return r.store(result{f, r.keep == nil || r.keep(f)})
}

var sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\s*\n`)

// headline returns a short message as it is. For a long one it returns the rule's summary, or the first sentence.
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
	return wording.ClipBytes(strings.Join(strings.Fields(message), " "), longest)
}
