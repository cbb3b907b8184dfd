package importer

import (
	"slices"

	"github.com/gavel/gavel/events"
)

// scanWord gives a scan's verdict in a policy's words. The word is gavel's own reading of the
// results, so it may be reworded. A judge's word may not: a panel's reject weighs more than a committee's block.
func scanWord(word, policy string) string {
	if word == "concerns" && events.Fold(policy) == policyPanel {
		return "approve with concerns"
	}
	return word
}

// HasScans reports whether any of the verdicts was read from SARIF.
func (r *Review) HasScans() bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.scan })
}

// WordScans puts the verdicts that were read from SARIF in the words of the review's policy.
func (r *Review) WordScans(policy string) {
	for _, m := range r.Messages {
		if v, ok := m.Data.(*events.Verdict); ok && m.scan {
			v.Verdict = scanWord(v.Verdict, policy)
		}
	}
}

// Mixed reports whether scans stand beside a judge whose word the synthesis policy lacks.
func (r *Review) Mixed() bool {
	words := []string{"", "approve", "concerns", "block", events.VerdictFailed, events.VerdictAbstain}
	return r.HasScans() && r.anyVerdict(func(v *events.Verdict) bool { return !slices.Contains(words, v.Verdict) })
}
