package importer

import (
	"slices"

	"github.com/gavel/gavel/events"
)

// scanWord gives a scan's verdict in a policy's words. The tool did not write that verdict: gavel
// derived it from the findings, so gavel may reword it. Other judges' words are never changed here.
func scanWord(word, policy string) string {
	if word == "concerns" && events.Fold(policy) == policyPanel {
		return "approve with concerns"
	}
	return word
}

// HasScans reports whether any of the verdicts is a scanner's.
func (r *Review) HasScans() bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return m.scan })
}

// WordScans puts the scanners' verdicts in the words of the review's policy.
func (r *Review) WordScans(policy string) {
	for _, m := range r.Messages {
		if v, ok := m.Data.(*events.Verdict); ok && m.scan {
			v.Verdict = scanWord(v.Verdict, policy)
		}
	}
}

// RejectsBesideScans reports whether the review has a scan, and also a rejection in a word other than the synthesis policy's "block".
func (r *Review) RejectsBesideScans() bool {
	return r.HasScans() && r.anyVerdict(func(v *events.Verdict) bool {
		return v.Verdict != "block" && events.StanceOf(v.Verdict) == events.StanceRejects
	})
}
