package arbitration

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/gavel/gavel/events"
)

// Truth implements aggregate.Scorer. The label names the right candidate, or says that all should have been returned.
func (r *rules) Truth(label string) string {
	for id := range r.known {
		if events.Fold(id) == label {
			return label
		}
	}
	if label == Returned {
		return label
	}
	return ""
}

func (*rules) Result(d *events.Decision) string {
	var detail struct {
		Winner string `json:"winner"`
	}
	_ = json.Unmarshal(d.Detail, &detail) // A detail that was cut names no winner.
	return cmp.Or(events.Fold(detail.Winner), Returned)
}

// Vote gives an answer only when the truth is a candidate, because a judge ranks candidates and does not say whether any is good enough.
func (r *rules) Vote(v *events.Verdict, truth string) (vote, answer string) {
	vote = favourite(v)
	if truth == Returned || r.Truth(truth) == "" {
		return vote, ""
	}
	return vote, vote
}

// favourite is the candidate to whom a judge gave the most points, or "" for a tie.
func favourite(v *events.Verdict) (leader string) {
	const precision = 1e6
	most := 0.0
	for id, item := range v.Items {
		total := 0.0
		for name, points := range item.Scores {
			if !isOwnTotal(name) {
				total += math.Round(points * precision)
			}
		}
		if total > most {
			most = total
			leader = events.Fold(id)
		} else if total == most {
			leader = ""
		}
	}
	return leader
}
