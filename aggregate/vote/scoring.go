package vote

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/gavel/gavel/events"
)

// A vote on labels is right when it picks the review's label.

func (plurality) CountsVotes() {}

func (plurality) Truth(label string) string { return label }

func (plurality) Result(d *events.Decision) string {
	var detail struct {
		Label string `json:"label"`
	}
	_ = json.Unmarshal(d.Detail, &detail) // A detail that was cut names no winner.
	return detail.Label
}

func (r plurality) Vote(v *events.Verdict, _ string) (vote, answer string) {
	label, _ := r.Check(v) // It was accepted when it was sent.
	return label, label
}

// A vote on scores is right when it is on the same side of the threshold as the review's label.

func (average) CountsVotes() {}

func (r average) Truth(label string) string {
	score, err := strconv.ParseFloat(label, 64)
	if err != nil || math.IsNaN(score) {
		return ""
	}
	return r.side(score)
}

func (average) Result(d *events.Decision) string { return side(d.Gate == events.GatePass) }

func (r average) Vote(v *events.Verdict, _ string) (vote, answer string) { return "", r.side(*v.Score) }

// side returns "" if there is no threshold to compare the score with.
func (r average) side(score float64) string {
	if r.Threshold == nil {
		return ""
	}
	return side(score >= *r.Threshold)
}

// side uses the words in which scorecards read a label such as "pass".
func side(passes bool) string {
	if passes {
		return "approve"
	}
	return "reject"
}
