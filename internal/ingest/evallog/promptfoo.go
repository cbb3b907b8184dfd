package evallog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// promptfooJudge is the judge name for promptfoo's own result. It is used when the assertions alone would not give that result.
const promptfooJudge = "promptfoo"

// modelGraded are the assertions that ask a model. They are opinions, which a majority may outvote.
var modelGraded = strings.Fields(`llm-rubric g-eval factuality model-graded-factuality model-graded-closedqa answer-relevance
	context-faithfulness context-recall context-relevance conversation-relevance search-rubric agent-rubric pi classifier similar`)

type promptfooSummary struct {
	Results []promptfooResult `json:"results"`
	Stats   struct {
		Successes int `json:"successes"`
		Failures  int `json:"failures"`
		Errors    int `json:"errors"`
	} `json:"stats"`
}

type promptfooResult struct {
	TestIdx   int `json:"testIdx"`
	PromptIdx int `json:"promptIdx"`
	Provider  struct {
		ID    string `json:"id"`
		Label string `json:"label"`
	} `json:"provider"`
	Vars     map[string]jsontext.Value `json:"vars"`
	TestCase struct {
		Description string      `json:"description"`
		Threshold   *float64    `json:"threshold"`
		Assert      []assertion `json:"assert"`
	} `json:"testCase"`
	Success bool `json:"success"`
	// Error is also set by an assertion that does not hold. FailureReason is 2 for a real error.
	Error         string   `json:"error"`
	FailureReason int      `json:"failureReason"`
	Grading       *grading `json:"gradingResult"`
}

type grading struct {
	Pass       *bool     `json:"pass"`
	Score      *float64  `json:"score"`
	Reason     string    `json:"reason"`
	Assertion  assertion `json:"assertion"`
	Components []grading `json:"componentResults"`
	Metadata   struct {
		GraderError bool      `json:"graderError"`
		Set         assertion `json:"assertionSet"`
	} `json:"metadata"`
}

type assertion struct {
	Type     string         `json:"type"`
	Metric   string         `json:"metric"`
	Weight   *float64       `json:"weight"`
	Provider jsontext.Value `json:"provider"`
}

// counts is false for an assertion that only records a metric. promptfoo always passes those.
func (a assertion) counts() bool { return a.Weight == nil || *a.Weight != 0 }

func (a assertion) judge() string {
	provider, _ := jsondoc.Parse(a.Provider) // an assertion need not name its grader
	grader := cmp.Or(provider.Text(), provider.Get("label").Text(), provider.Get("id").Text())
	return cmp.Or(strings.TrimSpace(a.Metric), strings.TrimSpace(a.Type+" "+grader), "assertion")
}

func isPromptfoo(n *jsondoc.Node) bool { return summaryIn(n) != nil }

// summaryIn finds the results in the output file, or in what promptfoo's library returns.
func summaryIn(n *jsondoc.Node) *jsondoc.Node {
	for _, summary := range []*jsondoc.Node{n.Get("results"), n} {
		if summary.Get("results").IsArray() && summary.Get("stats").Has("successes") {
			return summary
		}
	}
	return nil
}

func isPromptfooRow(n *jsondoc.Node) bool { return n.Has("testIdx") && n.Has("promptIdx") }

func readPromptfoo(n *jsondoc.Node) ([]Item, error) {
	var s promptfooSummary
	if err := unmarshal(summaryIn(n).JSON(), &s); err != nil {
		return nil, fmt.Errorf("these are not results as promptfoo writes them: %w", err)
	}
	if counted := s.Stats.Successes + s.Stats.Failures + s.Stats.Errors; counted > len(s.Results) {
		return nil, fmt.Errorf("promptfoo counted %d results and the file has %d; run it again", counted, len(s.Results))
	}
	if len(s.Results) == 0 {
		return nil, errors.New("promptfoo ran no test; check its configuration and filters")
	}
	slices.SortStableFunc(s.Results, func(a, b promptfooResult) int { return cmp.Or(a.TestIdx-b.TestIdx, a.PromptIdx-b.PromptIdx) })
	columns := columnNames(s.Results)
	used := names{}
	return lists.Map(s.Results, func(r promptfooResult) Item {
		item := Item{ID: used.unique(r.test() + columns[r.PromptIdx]), Overall: r.overall()}
		item.Votes = r.votes(item.Overall)
		return item
	}), nil
}

// columnNames returns an id suffix for each column, to tell a test's outputs apart. It names the provider and the
// prompt only if there are several, so that a run with a new model or prompt can be compared with an earlier one.
func columnNames(results []promptfooResult) map[int]string {
	providers := map[int]string{}
	for _, r := range results {
		providers[r.PromptIdx] = cmp.Or(r.Provider.Label, r.Provider.ID)
	}
	prompts := map[string]int{}
	numbers := map[int]int{}
	for _, column := range slices.Sorted(maps.Keys(providers)) {
		prompts[providers[column]]++
		numbers[column] = prompts[providers[column]]
	}
	suffixes := map[int]string{}
	for column, provider := range providers {
		if len(prompts) > 1 {
			suffixes[column] = " / " + provider
		}
		if prompts[provider] > 1 {
			suffixes[column] += fmt.Sprint(" / prompt ", numbers[column])
		}
	}
	return suffixes
}

// test returns the test's name. It prefers a name that stays the same when other tests are added.
func (r *promptfooResult) test() string {
	var vars []string
	for _, key := range lists.SortedKeys(r.Vars) {
		value, _ := jsondoc.Parse(r.Vars[key]) // it was read as JSON
		// promptfoo adds variables of its own, which change with every run.
		if !strings.HasPrefix(key, "_") && key != "sessionId" {
			vars = append(vars, key+"="+cmp.Or(value.Text(), compact(r.Vars[key])))
		}
	}
	return cmp.Or(strings.TrimSpace(r.TestCase.Description), strings.Join(vars, ", "), fmt.Sprint("test ", r.TestIdx+1))
}

func compact(value jsontext.Value) string {
	value = value.Clone()
	_ = value.Compact() // it was read as JSON
	return string(value)
}

func (r *promptfooResult) errored() bool {
	return r.FailureReason == 2 || r.Grading == nil || r.Success && r.Error != ""
}

// assertions returns the results that count. A set's members follow it in the list, and only the set counts.
func (r *promptfooResult) assertions() (counted []grading) {
	all := r.Grading.Components
	for i := 0; i < len(all); i++ {
		g := all[i]
		if g.Assertion.Type == "" && len(g.Components) > 0 {
			g.Assertion = g.Metadata.Set
			g.Assertion.Type = "assert-set"
		}
		if members := len(g.Components); members > 0 && i+members < len(all) && all[i+1].Reason == g.Components[0].Reason {
			i += members
		}
		if g.Assertion.counts() {
			counted = append(counted, g)
		}
	}
	return counted
}

func (r *promptfooResult) overall() Vote {
	switch {
	case r.errored():
		return failed("", cmp.Or(r.Error, "promptfoo did not grade the output"))
	case r.Success && len(r.assertions()) == 0:
		return failed("", "the test has no assertion that counts, so nothing was checked")
	case !r.Success && slices.ContainsFunc(r.Grading.Components, func(g grading) bool { return g.Metadata.GraderError }):
		return failed("", r.Grading.Reason)
	}
	return Vote{Vote: passIf(r.Success), Reasoning: brief(r.Grading.Reason), Score: r.Grading.Score}
}

func (r *promptfooResult) votes(whole Vote) (votes []Vote) {
	whole.Judge = promptfooJudge
	used := names{}
	switch {
	case r.TestCase.Threshold != nil:
		// The test has its own rule for adding up the assertions.
	case r.errored():
		for _, a := range r.TestCase.Assert {
			if a.counts() {
				votes = append(votes, failed(used.unique(a.judge()), whole.Reasoning))
			}
		}
	default:
		votes = assertionVotes(r.assertions(), r.Success)
	}
	// A custom scoring function can fail an output whose assertions all hold.
	if len(votes) == 0 || !r.Success && overall(votes).Vote == pass {
		return []Vote{whole}
	}
	return votes
}

func (g grading) holds() bool { return g.Pass != nil && *g.Pass && !g.Metadata.GraderError }

func (g grading) isOpinion() bool {
	kind, _, _ := strings.Cut(strings.TrimPrefix(g.Assertion.Type, "not-"), ":")
	return slices.Contains(modelGraded, kind)
}

// assertionVotes returns a vote for each assertion. It marks passes as moot so that only
// model graders can outvote a model grader, and nothing can outvote an exact check.
func assertionVotes(assertions []grading, success bool) []Vote {
	failedCheck := !success && slices.ContainsFunc(assertions, func(g grading) bool { return !g.holds() && !g.isOpinion() })
	opinions := lists.Filter(assertions, grading.isOpinion)
	failedOpinions := !success && len(opinions) > 0 && 2*lists.Count(opinions, grading.holds) <= len(opinions)
	used := names{}
	return lists.Map(assertions, func(g grading) Vote {
		judge := used.unique(g.Assertion.judge())
		if g.Pass == nil || g.Metadata.GraderError {
			return failed(judge, g.Reason)
		}
		moot := g.holds() && (failedCheck || failedOpinions && !g.isOpinion())
		return Vote{Judge: judge, Vote: passIf(*g.Pass), Reasoning: brief(g.Reason), Score: g.Score, Moot: moot}
	})
}
