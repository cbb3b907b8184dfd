package view

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Standing is where a review now stands.
type Standing struct {
	// Gate is the gate to act on. It is empty before the decision.
	Gate  events.Gate `json:"standing_gate,omitempty"`
	State Badge       `json:"state"`
	// Flags are extra badges to show beside State.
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
	report.Page
	// Seats replaces the embedded Status's Judges in the JSON.
	Seats    []Seat  `json:"judges"`
	Timeline []Step  `json:"timeline"`
	Rule     *Rule   `json:"rule,omitempty"`
	Costs    *Costs  `json:"costs,omitempty"`
	Stages   []Stage `json:"stages,omitempty"`
}

// SummaryOf returns a review's line in a list.
func SummaryOf(s aggregate.Summary) Summary { return Summary{s, standingOf(&s)} }

// ReviewOf returns a review's page.
func ReviewOf(s *aggregate.Status) Review {
	return Review{
		Status: s, Standing: standingOf(&s.Summary), Page: report.PageOf(s), Seats: seatsOf(s), Timeline: timelineOf(s),
		Rule: ruleOf(s), Costs: reviewCosts(s), Stages: stagesOf(s),
	}
}

func standingOf(s *aggregate.Summary) Standing {
	standing := Standing{Gate: s.StandingGate()}
	changed := true
	switch {
	case s.SupersededBy != "":
		standing.State = Badge{"Superseded", doc.Muted}
	case s.Override != "":
		standing.State = Badge{"Overridden to " + string(s.Override), report.GateTone(s.Override)}
	case s.FollowUpGate != "":
		standing.State = Badge{report.CapitalPhrase(string(s.FollowUpGate)) + " after follow-ups", report.GateTone(s.FollowUpGate)}
	default:
		standing.State = decided(s)
		changed = false
	}
	flag := func(when bool, text string, tone doc.Tone) {
		if when {
			standing.Flags = append(standing.Flags, Badge{text, tone})
		}
	}
	flag(changed, "Was: "+decided(s).Text, doc.Muted)
	flag(s.Degraded, "Degraded", doc.Warning)
	flag(s.Waiting != "" && s.Stage == 0, "Waits for the "+string(s.Waiting), Busy)
	flag(s.Waiting != "" && s.Stage > 0, "Waits for a person", Busy)
	flag(s.Dismissals > 0, wording.Count(s.Dismissals, "dismissal"), doc.Muted)
	return standing
}

// decided is the decision's own result, whatever has happened since.
func decided(s *aggregate.Summary) Badge {
	if s.Outcome == "" {
		return Badge{report.CapitalPhrase(string(s.Phase)), Busy}
	}
	text, tone := report.Badge(s.Policy, s.Outcome, s.Gate)
	return Badge{text, tone}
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
