package scorecard

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

// Agrees reports whether a decision was right, given its review's label. known is false if there is no
// telling: the review was cancelled, or the label is empty or means nothing under the policy.
// A no_decision is never right.
//
// A vote on labels must have picked the label, and an arbitration the candidate that the label names,
// or "returned". Anywhere else the label says whether the work should pass, and is compared with the gate.
func Agrees(d *events.Decision, label string) (agrees, known bool) {
	truth, answer := scaleOf(d).read(label)
	known = truth != "" && d.Outcome != events.OutcomeCancelled
	return known && truth == answer, known
}

// scale puts a review's label, its result and its judges' votes in the same words.
type scale struct {
	*events.Decision
	// winner is the label or the candidate that won.
	winner string
	// scored and threshold are for a vote on scores.
	scored    bool
	threshold *float64
	// candidates are an arbitration's, folded.
	candidates map[string]bool
}

func scaleOf(d *events.Decision) scale {
	s := scale{Decision: d}
	// A detail that cannot be read, as when it was cut to fit a message, names no winner.
	switch d.Policy {
	case vote.Name:
		var detail vote.Detail
		_ = json.Unmarshal(d.Detail, &detail)
		s.winner, s.scored = detail.Label, detail.Method == vote.Mean || detail.Method == vote.Median
		if s.scored {
			var params vote.Params
			_ = aggregate.ReadFields("params", d.Settings.Params, &params)
			s.threshold = params.Threshold
		}
	case arbitration.Name:
		var detail arbitration.Detail
		_ = json.Unmarshal(d.Detail, &detail)
		s.candidates = map[string]bool{arbitration.Returned: true}
		for id := range detail.Scores {
			s.candidates[events.Fold(id)] = true
		}
		for _, each := range detail.Blocked {
			s.candidates[events.Fold(each.ID)] = true
		}
		for _, each := range detail.Unscored {
			s.candidates[events.Fold(each.ID)] = true
		}
		if s.winner = arbitration.Returned; detail.Winner != nil {
			s.winner = events.Fold(*detail.Winner)
		}
	}
	if d.Gate == events.GateNone {
		s.winner = ""
	}
	return s
}

func (s scale) byLabel() bool { return s.Policy == vote.Name && !s.scored }

// read returns the right answer according to a label, and the decision's answer in the same words.
func (s scale) read(label string) (truth, answer string) {
	label = events.Fold(label)
	if s.byLabel() || s.candidates[label] {
		return label, s.winner
	}
	if score, err := strconv.ParseFloat(label, 64); err == nil && s.scored && !math.IsNaN(score) {
		return s.side(score), stance(string(s.Gate))
	}
	return stance(label), stance(string(s.Gate))
}

// side says whether a score would pass. Without a threshold there is no telling.
func (s scale) side(score float64) string {
	switch {
	case s.threshold == nil:
		return ""
	case score >= *s.threshold:
		return panel.Approve
	default:
		return panel.Reject
	}
}

var spaced = strings.NewReplacer("_", " ", "-", " ")

// stance reads a verdict, an outcome or a gate as panel.Approve or panel.Reject, or as "" if it is neither.
func stance(word string) string {
	switch spaced.Replace(word) {
	case "pass", "passed", "yes", "true", "approve", "approved", "concerns", "conditional approval",
		"approve with conditions", "approve with concerns", "approved with conditions", "approved with concerns":
		return panel.Approve
	case "fail", "no", "false", "reject", "rejected", "block", "blocked", "needs revision", "request changes":
		return panel.Reject
	}
	return ""
}

// fill sets what a judge's verdict says. word is its word in the tally.
func (s scale) fill(b *Ballot, v *events.Verdict, word, truth string) {
	switch {
	case s.byLabel():
		b.Vote, b.Answer = word, word
	case s.scored:
		b.Score, b.Answer = v.Score, s.side(*v.Score)
	case s.candidates != nil:
		// A judge ranks candidates, and does not say whether any is good enough.
		if b.Vote = favourite(v); s.candidates[truth] && truth != arbitration.Returned {
			b.Answer = b.Vote
		}
	case len(v.Items) > 0 && word == "":
		b.Items = make(map[string]string, len(v.Items))
		for id, item := range v.Items {
			b.Items[id] = cmp.Or(stance(item.Verdict), item.Verdict)
		}
	default:
		b.Vote, b.Answer = word, stance(word)
	}
}

// favourite is the candidate to whom a judge gave the most points, or "" for a tie.
func favourite(v *events.Verdict) string {
	const precision = 1e6
	totals := tally{}
	for id, item := range v.Items {
		for _, points := range item.Scores {
			totals[events.Fold(id)] += int(math.Round(points * precision))
		}
	}
	return totals.leader()
}
