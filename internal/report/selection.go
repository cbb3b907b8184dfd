package report

import (
	"time"

	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/events"
)

// selection is the arbitration-report format.
type selection struct {
	Stage            string                   `json:"stage"`
	CardID           string                   `json:"card_id"`
	Timestamp        time.Time                `json:"timestamp"`
	DevelopersScored []string                 `json:"developers_scored"`
	Scores           map[string]selectedScore `json:"scores"`
	Winner           *string                  `json:"winner"`
	WinningScore     *float64                 `json:"winning_score"`
	Margin           *float64                 `json:"margin"`
	TieBreakerUsed   bool                     `json:"tie_breaker_used"`
	TieBreaker       *string                  `json:"tie_breaker"`
	Decision         string                   `json:"decision"`
	Rationale        string                   `json:"rationale"`
	NextStage        string                   `json:"next_stage"`
}

type selectedScore struct {
	Categories map[string]float64 `json:"categories"`
	TotalScore float64            `json:"total_score"`
}

func newSelection(d *events.Decision) any {
	detail := detailOf[arbitration.Detail](d)
	s := selection{
		Stage: arbitration.Name, CardID: d.Review, Timestamp: d.DecidedAt.UTC(),
		DevelopersScored: detail.DevelopersScored, Scores: map[string]selectedScore{},
		Winner: detail.Winner, WinningScore: detail.WinningScore, Margin: detail.Margin,
		TieBreakerUsed: detail.TieBreakerUsed, TieBreaker: detail.TieBreaker,
		// The decision's reason is the detail's rationale, with the missing judges named before it.
		Decision: "REJECT_ALL", Rationale: d.Reason, NextStage: detail.NextStage,
	}
	if d.Outcome == arbitration.Selected {
		s.Decision = "SELECT"
	}
	if d.Outcome == events.OutcomeRuleFailed {
		s.Winner = nil
		s.NextStage = arbitration.StageDevelopment
	}
	for id, score := range detail.Scores {
		s.Scores[id] = selectedScore{Categories: score.Categories, TotalScore: score.TotalScore}
	}
	return s
}
