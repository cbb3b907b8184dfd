package report

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// The final-report format, which is Crucible's.
type (
	finalReport struct {
		ReviewID         string                   `json:"review_id"`
		CompletedAt      time.Time                `json:"completed_at"`
		FinalScore       float64                  `json:"final_score"`
		FinalVerdict     string                   `json:"final_verdict"`
		VerdictReasoning string                   `json:"verdict_reasoning"`
		ExecutiveSummary string                   `json:"executive_summary"`
		WhatIsGood       []string                 `json:"what_is_good"`
		WhatIsConcerning []string                 `json:"what_is_concerning"`
		KeyQuotes        []personaQuote           `json:"key_quotes"`
		Limitations      []string                 `json:"limitations"`
		StageReports     map[string][]stageReport `json:"stage_reports"`
		AimsSnapshot     string                   `json:"aims_snapshot"`
		CastingRoster    roster                   `json:"casting_roster"`
		Metadata         runMetadata              `json:"metadata"`
	}
	personaQuote struct {
		Persona string `json:"persona"`
		Quote   string `json:"quote,omitempty"`
	}
	stageReport struct {
		Persona      string           `json:"persona"`
		Stage        int              `json:"stage"`
		ModelUsed    string           `json:"model_used,omitempty"`
		Verdict      string           `json:"verdict"`
		Score        *float64         `json:"score,omitempty"`
		SummaryQuote string           `json:"summary_quote"`
		Findings     []personaFinding `json:"findings"`
	}
	personaFinding struct {
		Severity    events.Level `json:"severity,omitempty"`
		Category    string       `json:"category,omitempty"`
		Title       string       `json:"title"`
		Evidence    evidence     `json:"evidence,omitzero"`
		Explanation string       `json:"explanation,omitempty"`
		Suggestion  string       `json:"suggestion,omitempty"`
	}
	evidence struct {
		Path      string `json:"path"`
		LineStart int    `json:"line_start,omitzero"`
	}
	roster struct {
		ReviewID string                    `json:"review_id"`
		Casting  map[string][]personaQuote `json:"casting"`
	}
	runMetadata struct {
		PluginVersion    string   `json:"plugin_version"`
		WallClockSeconds int      `json:"wall_clock_seconds"`
		ModelsUsed       []string `json:"models_used"`
		// EstimatedCostUSD is null unless the whole cost is known.
		EstimatedCostUSD *float64 `json:"estimated_cost_usd"`
	}
)

func newFinalReport(d *events.Decision) any {
	detail := detailOf[synthesis.Detail](d)
	report := finalReport{
		ReviewID: d.Review, CompletedAt: d.DecidedAt.UTC(), FinalScore: *cmp.Or(detail.Score, new(0.0)), FinalVerdict: d.Outcome,
		VerdictReasoning: d.Reason, ExecutiveSummary: cmp.Or(detail.ExecutiveSummary, d.Reason),
		WhatIsGood: detail.WhatIsGood, WhatIsConcerning: detail.WhatIsConcerning, Limitations: detail.Limitations, AimsSnapshot: detail.Aims,
		StageReports:  map[string][]stageReport{"stage_1": nil, "stage_2": nil, "stage_3": nil},
		CastingRoster: roster{ReviewID: d.Review, Casting: map[string][]personaQuote{"stage_1": nil, "stage_2": nil, "stage_3": nil}},
		Metadata: runMetadata{
			PluginVersion:    "gavel synthesis v" + strconv.Itoa(d.PolicyVersion),
			WallClockSeconds: max(int(d.DecidedAt.Sub(d.OpenedAt).Seconds()), 0),
		},
	}
	if usd, known := d.Usage.Cost(); known {
		report.Metadata.EstimatedCostUSD = &usd
	}
	// The format knows only the policy's own outcomes.
	if d.Outcome == events.OutcomeRuleFailed {
		report.FinalVerdict = synthesis.Blocked
	}
	for _, q := range detail.KeyQuotes {
		report.KeyQuotes = append(report.KeyQuotes, personaQuote{Persona: q.Judge, Quote: q.Quote})
	}
	findings := findingsByJudge(d)
	for _, judge := range d.Judges {
		report.seat(judge, memberOf(detail, judge.Judge).Stage, findings[judge.Judge])
	}
	return report
}

func (r *finalReport) seat(judge events.Judge, stage int, findings []personaFinding) {
	key := "stage_" + strconv.Itoa(stage)
	r.CastingRoster.Casting[key] = append(r.CastingRoster.Casting[key], personaQuote{Persona: judge.Judge})
	if judge.Status != events.Counted {
		return
	}
	r.StageReports[key] = append(r.StageReports[key], stageReport{
		Persona: judge.Judge, Stage: stage, ModelUsed: judge.Model, Verdict: judge.Verdict, Score: judge.Score, SummaryQuote: judge.Summary, Findings: findings,
	})
	if judge.Model != "" {
		r.Metadata.ModelsUsed = lists.AppendNew(r.Metadata.ModelsUsed, judge.Model)
	}
}

// findingsByJudge undoes the merging. It returns each judge's own findings, in that judge's order.
func findingsByJudge(d *events.Decision) map[string][]personaFinding {
	sources := lists.FlatMap(d.Findings, func(p events.Point) []events.Source { return p.Sources })
	slices.SortStableFunc(sources, func(a, b events.Source) int { return a.Index - b.Index })
	findings := map[string][]personaFinding{}
	for _, s := range sources {
		findings[s.Judge] = append(findings[s.Judge], personaFinding{
			Severity: s.Severity, Category: s.Category, Title: s.Text, Evidence: evidence{s.Path, s.Line}, Explanation: s.Detail, Suggestion: s.Suggestion,
		})
	}
	return findings
}
