// Package arbitration is the policy that answers "which solution wins?". Each approved candidate is scored out of 100.
// Some points come from the judges, and some from the measurements in its solution package.
package arbitration

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Name is the policy's name in a review's settings.
const Name = "arbitration"

// The outcomes.
const (
	Selected = "selected"
	Returned = "returned"
)

// Params are the policy's settings.
type Params struct {
	// MinScore is the least total with which a candidate can win: 60 if it is nil.
	MinScore *float64 `json:"min_score,omitempty"`
}

// New returns the policy.
func New() aggregate.Policy {
	return latest{policy{version: 2, readValidation: readValidation, checkVoted: aggregate.CheckVoted}}
}

type latest struct{ policy }

// Earlier implements aggregate.Revised.
func (latest) Earlier() []aggregate.Policy { return []aggregate.Policy{policyV1} }

// policy is one version of the policy. Its fields are all that differs between versions.
type policy struct {
	version int
	// readValidation returns validationApproved or validationBlocked for a word that means one, and any other word as it is.
	readValidation func(word string) string
	// checkVoted returns an *aggregate.NoVote for a verdict word that is no vote.
	checkVoted func(verdict string) error
}

func (p policy) Describe() aggregate.Description {
	return aggregate.Description{
		Name: Name, Version: p.version, Summary: "picks the best of several solutions",
		Size: 1, Wording: []string{"rationale", "notes", "blockers"},
	}
}

func (p policy) Open(brief aggregate.Brief) (aggregate.Rules, error) {
	var params Params
	if err := brief.ReadParams(&params); err != nil {
		return nil, err
	}
	if err := checkPercent("params.min_score", params.MinScore); err != nil {
		return nil, err
	}
	r := &rules{policy: p, minScore: *cmp.Or(params.MinScore, new(60.0)), known: make(map[string]bool, len(brief.Items))}
	for _, item := range brief.Items {
		c, err := p.readCandidate(item)
		if err != nil {
			return nil, err
		}
		r.known[c.ID] = true
		if c.Validation == validationBlocked {
			r.blocked = append(r.blocked, Blocked{ID: c.ID, Blockers: c.Blockers})
		} else {
			r.approved = append(r.approved, c)
			r.pending = append(r.pending, c.ID)
		}
	}
	return r, nil
}

type rules struct {
	policy
	minScore float64
	known    map[string]bool
	approved []candidate
	// pending has the ids of the approved candidates.
	pending []string
	blocked []Blocked
}

func (r *rules) Pending() []string { return r.pending }

// Check validates a verdict's scores. It accepts scores for a blocked candidate, but they are not used.
func (r *rules) Check(v *events.Verdict) (string, error) {
	if err := r.checkVoted(v.Verdict); err != nil {
		return "", err
	}
	if len(v.Items) == 0 {
		return "", events.Invalid.Errorf(`items is missing; score each candidate, as in {"items": {"ID": {"scores": {"code_quality": 12}}}}`)
	}
	for _, id := range lists.SortedKeys(v.Items) {
		if !r.known[id] {
			return "", events.Invalid.Errorf("items.%s is not a candidate in this review; its approved candidates are: %s", id, cmp.Or(prose.List(r.pending), "none"))
		}
		if err := checkScores(id, v.Items[id].Scores); err != nil {
			return "", err
		}
	}
	return "", nil
}

// isOwnTotal reports whether a score is the judge's own sum of its points. That is ignored, because gavel adds them up itself.
func isOwnTotal(name string) bool { return name == "total_score" || name == "total" }

func checkScores(id string, scores map[string]float64) error {
	given := 0
	for _, name := range lists.SortedKeys(scores) {
		if isOwnTotal(name) {
			continue
		}
		i := slices.IndexFunc(categories[:], func(c Category) bool { return c.Name == name })
		if i < 0 {
			return events.Invalid.Errorf("items.%s.scores.%.200s is not a category; use %s", id, name, categoryNames())
		}
		if points := scores[name]; !(points >= 0 && points <= categories[i].Most) {
			return events.Invalid.Errorf("items.%s.scores.%s is %v; give from 0 to %v points", id, name, points, categories[i].Most)
		}
		given++
	}
	if given == 0 {
		return events.Invalid.Errorf("items.%s.scores is missing; give points for %s", id, categoryNames())
	}
	return nil
}

func categoryNames() string {
	return prose.Choices(lists.Map(categories[:], func(c Category) string { return c.Name }))
}
