package arbitration

// The stages that follow a decision.
const (
	StageIntegration = "integration"
	StageDevelopment = "development"
)

// The tie-breakers, in the order in which they are tried.
const (
	BySimplicity = "simplicity"
	ByCoverage   = "coverage"
	ByOrder      = "order"
)

// Detail is the policy's part of a decision: the arbitration report. What does not apply is null.
type Detail struct {
	// DevelopersScored are the ids in Scores, in the order given.
	DevelopersScored []string         `json:"developers_scored"`
	Scores           map[string]Score `json:"scores"`
	Winner           *string          `json:"winner"`
	WinningScore     *float64         `json:"winning_score"`
	// Margin is the winner's total minus the best other total. It is negative if a tie-breaker chose a slightly lower total.
	Margin         *float64 `json:"margin"`
	TieBreakerUsed bool     `json:"tie_breaker_used"`
	// TieBreaker is the tie-breaker that chose the winner from among Tied.
	TieBreaker *string  `json:"tie_breaker"`
	Tied       []string `json:"tied,omitempty"`
	Rationale  string   `json:"rationale"`
	// NextStage is empty when there is no decision.
	NextStage string  `json:"next_stage,omitempty"`
	MinScore  float64 `json:"min_score"`
	// Blocked are the candidates that validation kept out, and Unscored those that lack a category.
	Blocked  []Blocked  `json:"blocked,omitempty"`
	Unscored []Unscored `json:"unscored,omitempty"`
}

// Score is one candidate's points. Its maps are keyed by Category.Name.
type Score struct {
	Categories map[string]float64 `json:"categories"`
	TotalScore float64            `json:"total_score"`
	// Notes say why: the figure that was measured, or the judges' own words.
	Notes map[string]string `json:"notes,omitempty"`
	// Measured are the categories that came from the package.
	Measured []string `json:"measured,omitempty"`
	Package  Package  `json:"package,omitzero"`
}

// Blocked is a candidate that validation kept out, and why.
type Blocked struct {
	ID       string   `json:"id"`
	Blockers []string `json:"blockers,omitempty"`
}

// Unscored is an approved candidate, and the categories that nobody supplied for it.
type Unscored struct {
	ID         string   `json:"id"`
	Categories []string `json:"categories"`
}
