package panel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
)

// among decides five seats: the given judges and verdicts, in pairs, and others who all say rest.
func among(t *testing.T, rest string, pairs ...string) *events.Decision {
	t.Helper()
	r := policytest.Open(t, panel.New(), `{}`)
	for pair := range slices.Chunk(pairs, 2) {
		r.Vote(pair[0], pair[1])
	}
	for i := len(pairs) / 2; i < 5; i++ {
		r.Send(fmt.Sprint("other", i), &events.Verdict{Verdict: rest})
	}
	d, _ := policytest.Decide[panel.Detail](r)
	return d
}

func describe(points []events.Point, part func(events.Point) any) string {
	parts := make([]string, len(points))
	for i, p := range points {
		parts[i] = fmt.Sprint(part(p))
	}
	return strings.Join(parts, "|")
}

func title(p events.Point) any    { return p.Title }
func priority(p events.Point) any { return p.Priority }

func TestThemeAndPriority(t *testing.T) {
	const neutral = `"The wording is confusing"`
	for _, c := range []struct{ judge, verdict, finding, rest, want string }{
		{"a", "yes", neutral, "yes", "general medium false"},
		{"a", "yes", neutral, "no", "general medium false"},
		{"pragmatist", "yes", neutral, "yes", "scope medium false"},
		{"Innovator", "approve with concerns", neutral, "yes", "innovation high false"},
		{"Optimizer", "no", neutral, "yes", "performance high false"},
		{"Optimizer", "no", neutral, "no", "performance critical true"},
		{"Skeptic", "yes", neutral, "no", "security high true"},
		{"Purist", "yes", neutral, "yes", "architecture medium false"},
		{"PURIST", "no", `{"title": "Slow start", "severity": "low"}`, "yes", "performance high false"},
		{"Skeptic", "no", `{"title": "A typo", "category": "Docs"}`, "yes", "docs critical false"},
		{"Optimizer", "yes", `"SQL injection in the search box"`, "yes", "security high false"},
		{"Optimizer", "no", `"The migration drops a column"`, "yes", "data critical false"},
		{"a", "no", `"Handlers need dependency injection"`, "yes", "architecture critical false"},
		{"a", "no", `{"title": "Look at the form", "detail": "It has no CSRF check"}`, "yes", "security critical false"},
		{"a", "yes", `{"title": "Emails are logged", "category": "privacy"}`, "yes", "privacy high false"},
		{"a", "yes", `{"title": "Password hashing is slow", "category": "performance"}`, "yes", "performance medium false"},
		{"a", "yes", `"The author’s token count is off"`, "yes", "general medium false"},
		{"a", "yes", `{"title": "It hangs", "severity": "critical"}`, "yes", "general critical false"},
		{"a", "yes", `{"title": "An edge case hangs", "severity": "high"}`, "no", "general high true"},
		{"a", "yes", `{"title": "Odd name", "severity": "low"}`, "no", "general low false"},
		{"a", "yes", `{"title": "Weak password rule", "severity": "low"}`, "yes", "security high false"},
		{"a", "yes", `"Nit: odd name"`, "yes", "general low false"},
		{"a", "yes", `"Empty input is an Edge-Case"`, "yes", "general low false"},
		{"a", "yes", `"Empty input is not just an edge case"`, "yes", "general medium false"},
		{"a", "yes", `"The unit of init is odd"`, "yes", "general medium false"},
		{"a", "no", `"Nit: odd name"`, "yes", "general high false"},
	} {
		d := among(t, c.rest, c.judge, fmt.Sprintf(`{"verdict": %q, "findings": ["None major.", %s]}`, c.verdict, c.finding))
		if got := describe(d.Findings, func(p events.Point) any { return fmt.Sprint(p.Theme, " ", p.Priority, " ", p.MustFix) }); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAgreementRaisesPriority(t *testing.T) {
	const verdict = `{"verdict": "yes", "findings": ["The wording is confusing"], "suggestions": ["Add a glossary"]}`
	var pairs []string
	for _, want := range []string{"medium medium", "medium high", "high high"} {
		pairs = append(pairs, fmt.Sprint("j", len(pairs)), verdict)
		d := among(t, "yes", pairs...)
		if got := describe(d.Findings, priority) + " " + describe(d.Suggestions, priority); got != want {
			t.Errorf("%d judges: got %s, want %s", len(pairs)/2, got, want)
		}
	}
}

func TestRanking(t *testing.T) {
	d := among(t, "yes",
		"a", `{"verdict": "approve with conditions", "findings": ["Vague title", "Logo missing", "Data loss on restart"]}`,
		"b", `{"verdict": "yes", "findings": ["Nit: spacing", "Odd colours", "Logo missing", {"title": "It hangs", "severity": "critical"}]}`)
	const want = "It hangs|Data loss on restart|Logo missing|Vague title|Odd colours|Nit: spacing"
	if got := describe(d.Findings, title); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPraiseInReasoning(t *testing.T) {
	for reasoning, want := range map[string]string{
		"Excellent use of the queue. Retries are missing.":        "Excellent use of the queue",
		"Clean interface, but the scope is too broad.":            "Clean interface",
		"Targets v1.2 with a solid rollout; needs a dashboard":    "Targets v1.2 with a solid rollout",
		"Although risky in places, I approve.\n- Great test plan": "Great test plan",
		"Looks good to me!":                                   "",
		"No clear owner. The plan isn’t realistic.":           "",
		"Add a clear error message. A good index would help.": "",
		"Is this a good plan? It touches billing as well.":    "",
	} {
		d := among(t, "yes", "a", fmt.Sprintf(`{"verdict": "yes", "reasoning": %q}`, reasoning))
		if got := describe(d.Strengths, title); got != want {
			t.Errorf("%q: got %q, want %q", reasoning, got, want)
		}
	}
}

func TestSharedStrengthsComeFirst(t *testing.T) {
	d := among(t, "yes",
		"a", `{"verdict": "yes", "strengths": ["Small diff", "Solid rollback plan"]}`,
		"b", `{"verdict": "yes", "suggestions": ["Solid rollback plan.", "Clear error messages", "It is good to log retries"]}`)
	if got := describe(d.Strengths, func(p events.Point) any { return p.Judges }); got != "[a b]|[a]" {
		t.Errorf("got the strengths %+v", d.Strengths)
	}
	if got, want := describe(d.Suggestions, title), "Clear error messages|It is good to log retries"; got != want {
		t.Errorf("got the suggestions %q, want %q", got, want)
	}
}

func FuzzJudgesText(f *testing.F) {
	f.Add("Great plan, but slow. Isn’t it? e.g. nit\xe2")
	f.Fuzz(func(t *testing.T, text string) {
		rules, h := typicalHearing(t)
		h.Seats[0].Verdict = &events.Verdict{Verdict: "approve", Reasoning: text, Findings: []events.Finding{{Title: text, Category: text}}}
		for _, strength := range rules.Decide(h).Strengths {
			for _, s := range strength.Sources {
				if s.Judge == h.Seats[0].Judge && (s.Text == "" || !strings.Contains(text, s.Text)) {
					t.Errorf("the strength %q is not from %q", s.Text, text)
				}
			}
		}
	})
}
