package arbitration_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/events"
)

// points spreads a total over the categories, first to last.
func points(total float64) events.ItemVerdict {
	scores := map[string]float64{}
	for _, c := range arbitration.Categories() {
		scores[c.Name] = min(total, c.Most)
		total -= scores[c.Name]
	}
	return events.ItemVerdict{Scores: scores}
}

func TestBands(t *testing.T) {
	for _, c := range []struct {
		category, format string
		want             map[float64]float64
	}{
		{"test_coverage", `"test_coverage": {"line_coverage_percent": %v, "estimated_coverage_percent": 99, "branch_coverage_percent": 99}`,
			map[float64]float64{100: 15, 95: 15, 94.99: 12, 90: 12, 89.9: 10, 85: 10, 84.9: 7, 80: 7, 79.9: 5, 75: 5, 74.9: 0, 0: 0}},
		{"test_coverage", `"test_coverage": {"line_coverage_percent": null, "estimated_coverage_percent": "%v"}`, map[float64]float64{86: 10}},
		{"test_coverage", `"test_coverage": {"branch_coverage_percent": %v}`, map[float64]float64{99: 1}},
		{"tdd_compliance", `"tdd_workflow": {"tests_written_first": true, "red_green_refactor_cycles": %v}`, map[float64]float64{10: 10, 9: 7, 5: 7, 4: 4, 1: 4, 0: 4}},
		{"tdd_compliance", `"tdd_workflow": {"tests_written_first": false, "red_green_refactor_cycles": %v}`, map[float64]float64{12: 0}},
		{"tdd_compliance", `"tdd_workflow": {"red_green_refactor_cycles": %v}`, map[float64]float64{12: 0}},
		{"tdd_compliance", `"tdd_workflow": {"tests_written_first": true, "other": %v}`, map[float64]float64{12: 4}},
		{"tdd_compliance", `"tdd_workflow": {"other": %v}`, map[float64]float64{12: 1}},
		{"simplicity_bonus", `"simplicity_score": %v`, map[float64]float64{80: 5, 79.9: 3, 60: 3, 59: 1, 40: 1, 39: 0}},
	} {
		for figure, want := range c.want {
			pack := fmt.Sprintf(c.format, figure)
			r := policytest.Open(t, arbitration.New(), `{"items": [{"id": "a", "package": {`+pack+`}}]}`)
			// The judge's 1 point counts only where the package lacks the figure.
			item := points(100)
			if item.Scores[c.category] = 1; c.category == "simplicity_bonus" {
				delete(item.Scores, c.category)
			}
			r.Send("arbiter", &events.Verdict{Items: map[string]events.ItemVerdict{"a": item}})
			if _, detail := policytest.Decide[arbitration.Detail](r); detail.Scores["a"].Categories[c.category] != want || len(detail.Unscored) > 0 {
				t.Errorf("%s: got %+v, want %v", pack, detail.Scores["a"], want)
			}
		}
	}
}

func orNull[T any](value *T) any {
	if value == nil {
		return "null"
	}
	return *value
}

func TestSelection(t *testing.T) {
	// Each candidate is its total, simplicity score and coverage. Every coverage here is worth 15 points.
	type candidate struct {
		total                float64
		simplicity, coverage string
	}
	const x = "null"
	for _, c := range []struct {
		params     string
		candidates []candidate
		want       string
	}{
		{``, []candidate{{60, x, x}}, "selected a null null"},
		{``, []candidate{{59.5, x, x}}, "returned null null null"},
		{`"min_score": 0`, []candidate{{0, x, x}}, "selected a null null"},
		{`"min_score": 90`, []candidate{{89, x, x}, {80, x, x}}, "returned null null null"},
		{``, []candidate{{59, "99", x}, {60, "1", x}}, "selected b 1 null"},
		{``, []candidate{{87.5, "99", x}, {90, "1", x}}, "selected b 2.5 null"},
		{``, []candidate{{90, "1", x}, {88, "99", x}}, "selected b -2 simplicity"},
		{``, []candidate{{86, "99", x}, {88, "50", x}, {90, "1", x}}, "selected b -2 simplicity"},
		{``, []candidate{{90, "99", "96"}, {89, x, "97"}}, "selected b -1 coverage"},
		{``, []candidate{{90, "70", x}, {89, "80", "96"}, {88, "80", "97"}}, "selected c -2 coverage"},
		{``, []candidate{{90, "70", "99"}, {89, "80", x}, {88, "80", "97"}}, "selected b -1 order"},
		{``, []candidate{{70, x, x}, {90, "0", x}, {90, "5", x}}, "selected c 0 simplicity"},
		{``, []candidate{{89, x, x}, {90, x, x}}, "selected a -1 order"},
	} {
		var items []string
		verdict := &events.Verdict{Items: map[string]events.ItemVerdict{}}
		for i, each := range c.candidates {
			id := string(rune('a' + i))
			items = append(items, fmt.Sprintf(`{"id": %q, "package": {"simplicity_score": %s, "test_coverage": {"line_coverage_percent": %s}}}`, id, each.simplicity, each.coverage))
			verdict.Items[id] = points(each.total)
		}
		r := policytest.Open(t, arbitration.New(), fmt.Sprintf(`{"params": {%s}, "items": [%s]}`, c.params, strings.Join(items, ",")))
		r.Send("arbiter", verdict)
		d, detail := policytest.Decide[arbitration.Detail](r)
		got := fmt.Sprintf("%s %v %v %v", d.Outcome, orNull(detail.Winner), orNull(detail.Margin), orNull(detail.TieBreaker))
		if got != c.want || detail.TieBreakerUsed != (detail.TieBreaker != nil) || (d.Gate == events.GatePass) != (detail.NextStage == "integration") {
			t.Errorf("%v: got %q, the gate %s and %+v; want %q", c.candidates, got, d.Gate, detail, c.want)
		}
	}
}

func TestDecimalPointsTieExactly(t *testing.T) {
	a, b := points(60), points(62)
	a.Scores["code_quality"], a.Scores["simplicity_bonus"] = 0.3, 0
	b.Scores["code_quality"], b.Scores["simplicity_bonus"] = 0.1, 0.2
	r := policytest.Open(t, arbitration.New(), `{"items": ["a", "b"]}`)
	r.Send("arbiter", &events.Verdict{Items: map[string]events.ItemVerdict{"a": a, "b": b}})
	if _, detail := policytest.Decide[arbitration.Detail](r); orNull(detail.Margin) != -2.0 || detail.Scores["b"].TotalScore != 62.3 {
		t.Errorf("got %+v", detail)
	}
}

func TestAJudgesOwnTotalDoesNotChooseItsFavourite(t *testing.T) {
	r := policytest.Open(t, arbitration.New(), `{"size": 1, "items": [{"id": "a"}, {"id": "b"}]}`)
	verdict := &events.Verdict{Items: map[string]events.ItemVerdict{"a": points(50), "b": points(60)}}
	verdict.Items["a"].Scores["total_score"] = 50
	if got, _ := r.Status().Rules.(aggregate.Scorer).Vote(verdict, "b"); got != "b" {
		t.Errorf("the favourite is %q, want b", got)
	}
}

func TestSeveralJudges(t *testing.T) {
	r := policytest.Open(t, arbitration.New(), `{"size": 4, "items": [{"id": "a", "package": {"simplicity_score": 99,
		"tdd_workflow": {"tests_written_first": true, "red_green_refactor_cycles": 6},
		"test_coverage": {"line_coverage_percent": 91, "branch_coverage_percent": 70}}}]}`)
	r.Vote("x", `{"items": {"a": {"scores": {"syntax_structure": 20, "test_quality": 15, "code_quality": 9, "total_score": 44}, "notes": {"code_quality": "Thin docs"}}}}`)
	r.Vote("y", `{"items": {"a": {"scores": {"syntax_structure": 0, "test_quality": 12, "simplicity_bonus": 1}}}}`)
	r.Vote("z", `{"items": {"a": {"scores": {"syntax_structure": 18, "functional_correctness": 20}}}}`)
	r.Vote("w", `{"verdict": "failed"}`)
	_, detail := policytest.Decide[arbitration.Detail](r)
	got := detail.Scores["a"]
	got.Package = arbitration.Package{}
	want := arbitration.Score{
		Categories: map[string]float64{
			"syntax_structure": 18, "tdd_compliance": 7, "test_coverage": 12, "test_quality": 13.5,
			"functional_correctness": 20, "code_quality": 9, "simplicity_bonus": 1,
		},
		TotalScore: 80.5, Measured: []string{"tdd_compliance", "test_coverage"},
		Notes: map[string]string{"code_quality": "x: Thin docs", "tdd_compliance": "tests first, 6 cycles", "test_coverage": "91% of lines; 70% of branches"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNoDecisionNamesNoWinner(t *testing.T) {
	partial := points(90)
	delete(partial.Scores, "code_quality")
	for opened, want := range map[string]string{
		`{"items": ["a", "b"]}`:            "Nobody supplied code_quality for b.",
		`{"items": ["a", "b"], "size": 3}`: "quorum",
	} {
		r := policytest.Open(t, arbitration.New(), opened)
		r.Send("arbiter", &events.Verdict{Items: map[string]events.ItemVerdict{"a": points(90), "b": partial}})
		d, detail := policytest.Decide[arbitration.Detail](r)
		if d.Outcome != events.OutcomeNoDecision || !strings.Contains(d.Reason, want) || detail.Winner != nil || detail.NextStage != "" {
			t.Errorf("%s: got %s because %q, with %+v", opened, d.Outcome, d.Reason, detail)
		}
	}
}

func TestBlockedCandidates(t *testing.T) {
	const blocked = `{"id": "a", "validation": "BLOCKED", "blockers": ["Two tests fail"]}`
	d, detail := policytest.Decide[arbitration.Detail](policytest.Open(t, arbitration.New(), `{"items": [`+blocked+`]}`))
	if d.Outcome != arbitration.Returned || d.Trigger != events.TriggerAll || d.Missing != 0 || detail.NextStage != "development" ||
		d.NextSteps[1] != "a must pass validation: Two tests fail." {
		t.Errorf("got %+v", d)
	}
	r := policytest.Open(t, arbitration.New(), `{"items": [`+blocked+`, "b"]}`)
	r.Send("arbiter", &events.Verdict{Items: map[string]events.ItemVerdict{"a": points(100), "b": points(70)}})
	if _, detail = policytest.Decide[arbitration.Detail](r); orNull(detail.Winner) != "b" || detail.Margin != nil || len(detail.Scores) != 1 {
		t.Errorf("got %+v", detail)
	}
}

func TestRefusals(t *testing.T) {
	for opened, want := range map[string]string{
		`{"params": {"min_score": 101}}`:                                                           "params.min_score",
		`{"items": [{"id": "a", "validation": "pending"}]}`:                                        "items.a.validation",
		`{"items": [{"id": "a", "package": "good"}]}`:                                              "items.a.package must be an object",
		`{"items": [{"id": "a", "package": {"simplicity_score": "ok"}}]}`:                          "items.a.package.simplicity_score must be a number",
		`{"items": [{"id": "a", "package": {"test_coverage": {"line_coverage_percent": 120}}}]}`:   "line_coverage_percent is 120",
		`{"items": [{"id": "a", "package": {"tdd_workflow": {"red_green_refactor_cycles": -1}}}]}`: "cycles is -1",
	} {
		_, err := policytest.Try(t, arbitration.New(), opened)
		policytest.Refused(t, err, events.Invalid, want)
	}
	r := policytest.Open(t, arbitration.New(), `{"items": ["a"]}`)
	for verdict, want := range map[string]string{
		`{"verdict": "a"}`: "items is missing",
		`{"items": {"b": {"scores": {"code_quality": 1}}}}`:    "items.b is not a candidate",
		`{"items": {"a": {"scores": {"code_quality": 15.1}}}}`: "give from 0 to 15",
		`{"items": {"a": {"scores": {"code_quality": -1}}}}`:   "give from 0 to 15",
		`{"items": {"a": {"scores": {"style": 1}}}}`:           "scores.style is not a category",
		`{"items": {"a": {"scores": {"total_score": 90}}}}`:    "items.a.scores is missing",
	} {
		policytest.Refused(t, r.Try("arbiter", policytest.Parse[events.Verdict](t, verdict)), events.Invalid, want)
	}
}
