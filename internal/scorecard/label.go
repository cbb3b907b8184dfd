package scorecard

import (
	"cmp"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
)

// Agrees reports whether a decision under these rules was right, given its review's label. known is false
// if the review was cancelled, or if the label is empty or means nothing under the policy.
// A no_decision is never right.
func Agrees(rules aggregate.Rules, d *events.Decision, label string) (agrees, known bool) {
	truth, answer := readLabel(rules, d, label)
	known = truth != "" && d.Outcome != events.OutcomeCancelled
	return known && truth == answer, known
}

// readLabel returns the right answer according to a label, and the decision's answer in the same words. A label
// that the policy's rules do not know is read as saying whether the work should pass.
func readLabel(rules aggregate.Rules, d *events.Decision, label string) (truth, answer string) {
	label = events.Fold(label)
	scorer, ok := rules.(aggregate.Scorer)
	if ok && label != "" {
		truth = scorer.Truth(label)
	}
	switch {
	case truth == "":
		return stance(label), stance(string(d.Gate))
	case d.Gate == events.GateNone:
		return truth, ""
	}
	return truth, scorer.Result(d)
}

// stance reads a verdict, an outcome or a gate as panel.Approve or panel.Reject, or as "" if it is neither.
func stance(word string) string {
	switch read := events.StanceOf(word); {
	case read.Approves():
		return panel.Approve
	case read == events.StanceRejects:
		return panel.Reject
	}
	return ""
}

// read fills in the ballot from a judge's verdict. word is the verdict's word in the tally.
func (b *Ballot) read(rules aggregate.Rules, v *events.Verdict, word, truth string) {
	b.Vote = word
	b.Answer = stance(word)
	if scorer, ok := rules.(aggregate.Scorer); ok {
		b.Vote, b.Answer = scorer.Vote(v, truth)
	}
	switch {
	case b.Vote != "":
	case len(v.Items) == 0 || b.Answer != "":
		b.Score = v.Score
	default:
		b.Items = make(map[string]string, len(v.Items))
		for id, item := range v.Items {
			if item.Verdict != "" {
				b.Items[id] = cmp.Or(stance(item.Verdict), item.Verdict)
			}
		}
	}
}
