package view

import (
	"encoding/json"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Standing is where a review now stands.
type Standing struct {
	// Gate is the gate to act on. It is empty before the decision.
	Gate  events.Gate `json:"standing_gate,omitempty"`
	State Badge       `json:"state"`
	// Flags are what a reader of State must also know.
	Flags []Badge `json:"flags"`
}

// Summary is a review's line in a list.
type Summary struct {
	aggregate.Summary
	Standing
}

// Review is a review's page.
type Review struct {
	*aggregate.Status
	Standing
	// Seats takes the place of the status's judges.
	Seats    []Seat `json:"judges"`
	Timeline []Step `json:"timeline"`
	// Labels are the words that a label of this review would use.
	Labels []string `json:"labels"`
	Rule   *Rule    `json:"rule,omitempty"`
	Costs  *Costs   `json:"costs,omitempty"`
	Stages []Stage  `json:"stages,omitempty"`
	// Confidence is the chance that a calibrated vote's winner is right, such as "93.1%".
	Confidence string `json:"confidence,omitempty"`
}

// SummaryOf returns a review's line in a list.
func SummaryOf(s aggregate.Summary) Summary { return Summary{s, standingOf(&s)} }

// ReviewOf returns a review's page.
func ReviewOf(s *aggregate.Status) Review {
	return Review{
		Status: s, Standing: standingOf(&s.Summary), Seats: seatsOf(s), Timeline: timelineOf(s), Labels: labelsOf(s),
		Rule: ruleOf(s), Costs: reviewCosts(s), Stages: stagesOf(s), Confidence: confidenceOf(s),
	}
}

func standingOf(s *aggregate.Summary) Standing {
	standing := Standing{Gate: s.StandingGate()}
	changed := true
	switch {
	case s.SupersededBy != "":
		standing.State = Badge{"Superseded", Muted}
	case s.Override != "":
		standing.State = Badge{"Overridden to " + string(s.Override), gateTone(s.Override)}
	case s.FollowUpGate != "":
		standing.State = Badge{phrase(string(s.FollowUpGate)) + " after follow-ups", gateTone(s.FollowUpGate)}
	default:
		standing.State = decided(s)
		changed = false
	}
	flag := func(when bool, text string, tone Tone) {
		if when {
			standing.Flags = append(standing.Flags, Badge{text, tone})
		}
	}
	flag(changed, "Was: "+decided(s).Text, Muted)
	flag(s.Degraded, "Degraded", Warning)
	flag(s.Waiting != "" && s.Stage == 0, "Waits for the "+string(s.Waiting), Busy)
	flag(s.Waiting != "" && s.Stage > 0, "Waits for a person", Busy)
	flag(s.Dismissals > 0, wording.Count(s.Dismissals, "dismissal"), Muted)
	return standing
}

// decided is the decision's own result, whatever has happened since.
func decided(s *aggregate.Summary) Badge {
	switch s.Outcome {
	case "":
		return Badge{phrase(string(s.Phase)), Busy}
	case vote.Decided:
		return Badge{phrase(string(s.Gate)), gateTone(s.Gate)}
	case synthesis.ConditionalApproval:
		if s.Gate == events.GatePass {
			return Badge{phrase(s.Outcome), Warning}
		}
	}
	return Badge{phrase(s.Outcome), gateTone(s.Gate)}
}

func labelsOf(s *aggregate.Status) (labels []string) {
	switch s.Policy {
	case arbitration.Name:
		return append(lists.Map(s.Items, func(item events.Item) string { return item.ID }), arbitration.Returned)
	case vote.Name:
		labels = voteLabels(s)
	}
	if len(labels) == 0 {
		return []string{string(events.GatePass), string(events.GateFail)}
	}
	return labels
}

// voteLabels returns the labels in a vote's params and verdicts, or nil for a vote on scores.
func voteLabels(s *aggregate.Status) []string {
	var params struct {
		Labels []string `json:"labels"`
		Pass   []string `json:"pass"`
	}
	_ = json.Unmarshal(s.Settings.Params, &params) // a review without params has only its verdicts' labels
	labels := slices.Concat(params.Labels, params.Pass)
	if scorer, ok := s.Rules.(aggregate.Scorer); ok {
		for _, verdict := range s.Verdicts {
			if label, _ := scorer.Vote(verdict, ""); label != "" {
				labels = append(labels, label)
			}
		}
	}
	labels = lists.Map(labels, events.Fold)
	slices.Sort(labels)
	return slices.Compact(labels)
}

// WaitResult gives a decided review as client.WaitStanding would.
func WaitResult(status *aggregate.Status) *client.Standing {
	standing := &client.Standing{Decision: status.Decision}
	if n := len(status.Overrides); n > 0 {
		standing.Override = status.Overrides[n-1]
	}
	if status.SupersededBy != "" {
		standing.Superseded = &events.Superseded{By: status.SupersededBy, Amendment: events.Amendment{Pipeline: status.Pipeline, Review: status.Review, Title: status.Title}}
	}
	return standing
}
