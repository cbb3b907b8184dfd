package audit

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// figures are the parts of a decision that a replay must reproduce exactly. They leave out prose, which a later release
// may word better, and the merged findings, which checkFindings compares.
type figures struct {
	ID             string         `json:"id"`
	Subject        string         `json:"subject"`
	Pipeline       string         `json:"pipeline"`
	Review         string         `json:"review"`
	Batch          string         `json:"batch"`
	Revision       string         `json:"revision"`
	Supersedes     string         `json:"supersedes"`
	SupersededBy   string         `json:"superseded_by"`
	Policy         string         `json:"policy"`
	PolicyVersion  int            `json:"policy_version"`
	RulesVersion   int            `json:"rules_version"`
	Settings       any            `json:"settings"`
	Outcome        string         `json:"outcome"`
	Gate           events.Gate    `json:"gate"`
	Trigger        events.Trigger `json:"trigger"`
	Missing        int            `json:"missing"`
	Degraded       bool           `json:"degraded"`
	Judges         []seat         `json:"judges"`
	Tally          map[string]int `json:"tally"`
	Detail         any            `json:"detail"`
	Evidence       []uint64       `json:"evidence"`
	EvidenceDigest string         `json:"evidence_digest"`
	OpenedAt       time.Time      `json:"opened_at"`
	DecidedAt      time.Time      `json:"decided_at"`
}

type seat struct {
	Judge         string            `json:"judge"`
	Status        events.SeatStatus `json:"status"`
	Verdict       string            `json:"verdict"`
	Score         *float64          `json:"score"`
	InheritedFrom string            `json:"inherited_from"`
}

// tolerant reads what a sender wrote into params, as the core did.
var tolerant = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))

// leanEvent returns an output's event without the long texts and lists that a replay does not compare as figures.
func leanEvent(output aggregate.Output) (events.Event, error) {
	if d, ok := output.Data.(*events.Decision); ok {
		short := *d
		short.Findings, short.Suggestions, short.Strengths, short.Resolved, short.Dismissed = nil, nil, nil, nil, nil
		short.Title = ""
		short.Reason = ""
		short.NextSteps = nil
		short.Judges = slices.Clone(d.Judges)
		for i := range short.Judges {
			short.Judges[i].Summary = ""
		}
		output.Data = &short
	}
	return output.Event()
}

// figuresIn returns the comparable form of an event: the same bytes for the same figures.
func figuresIn(engine *aggregate.Engine, event events.Event) ([]byte, error) {
	if event.Type != events.TypeDecision {
		return noticeFiguresIn(event)
	}
	var f figures
	if err := json.Unmarshal(event.Data, &f, tolerant); err != nil {
		return nil, err
	}
	policy, _ := engine.DescribeVersion(f.Policy, f.PolicyVersion)
	strip(f.Detail, policy.Wording)
	f.ID = event.ID
	f.Subject = event.Subject
	return json.Marshal(f, tolerant)
}

// strip deletes the members with these names, at any depth.
func strip(value any, wording []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			strip(member, wording)
			if slices.Contains(wording, name) {
				delete(value, name)
			}
		}
	case []any:
		for _, entry := range value {
			strip(entry, wording)
		}
	}
}
