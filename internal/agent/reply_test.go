//go:build unix

package agent

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model/standin"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

const codeReview = `{"policy": "code_review", "judges": ["a"]}`

func TestAModelReviewsCodeAfterADraftIsSentBack(t *testing.T) {
	const answer = `{"findings": [{"title": "The query is built from input", "detail": "", "severity": "high", "category": "security", "suggestion": "",
		"path": "a.go", "line": 7, "end_line": 8, "replacement": "db.Query(q, id)"}], "explanation": "One injection.", "verdict": "reject"}`
	service := inprocesstest.Start(t, nil)
	for _, model := range models(t, "judge", standin.Text(`<think>{"verdict": "approve"}`), standin.Text(answer)) {
		d := decide(t, newRunner(service, model), model.Name, codeReview)
		if d.Gate != events.GateFail || len(d.Findings) != 1 {
			t.Fatalf("%s: the gate is %s with the findings %v", model.Name, d.Gate, d.Findings)
		}
		if s := d.Findings[0].Sources[0]; s.Path != "a.go" || s.EndLine != 8 || s.Replacement != "db.Query(q, id)" {
			t.Errorf("%s: the finding is %+v", model.Name, s)
		}
	}
}

func TestACodingAgentsOutputDecidesTheGate(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	for name, c := range map[string]struct {
		script string
		passes bool
		cause  string
	}{
		"clean":    {`echo '{"response": "No issues found.", "stats": {}}'`, true, ""},
		"findings": {`echo '{"response": "- [P1] a.go:7: the key is logged", "stats": {}}'`, false, ""},
		"error":    {`echo '{"type": "result", "is_error": true, "result": "Credit balance is too low"}'; exit 1`, false, "Credit balance"},
	} {
		d := decide(t, newRunner(service, script("judge", c.script)), name, codeReview)
		if (d.Gate == events.GatePass) != c.passes || !strings.Contains(d.Judges[0].Summary, c.cause) {
			t.Errorf("%s: the gate is %s, and the judge %+v", name, d.Gate, d.Judges[0])
		}
	}
}

func TestAnExplanationBecomesTheReasoning(t *testing.T) {
	for _, text := range []string{
		`{"explanation": "Why.", "verdict": "pass", "score": null}`,
		`{"findings": [], "strengths": [], "explanation": "Why.", "score": 8, "aim_score": null, "verdict": "approve"}`,
		`{"findings": [{"title": "Slow", "severity": "low", "path": null, "line": null}], "suggestions": [], "explanation": "Why.", "verdict": "approve"}`,
		`{"items": [{"id": "S1", "explanation": "Why.", "verdict": "yes"}]}`,
		`{"S1": {"vote": "yes", "explanation": "Why."}}`,
	} {
		if v, err := importer.ParseVerdict("the reply", []byte(text)); err != nil || v.Reasoning+v.Items["S1"].Reasoning != "Why." {
			t.Errorf("%s: got %+v, %v", text, v, err)
		}
	}
	request := events.Request{Role: events.RoleUser, Items: []events.RequestItem{{Item: events.Item{ID: "S1"}}}}
	for _, text := range []string{`{"items": [{"id": "S1", "explanation": "Why.", "choice": "defer"}]}`, `{"explanation": "Why.", "choice": "Defer to backlog"}`} {
		if a, err := ReadAnswer([]byte(text), request); err != nil || a.Items["S1"] != (events.Choice{Choice: "defer", Reasoning: "Why."}) {
			t.Errorf("%s: got %+v, %v", text, a, err)
		}
	}
	for _, text := range []string{`{"explanation": "Why.", "score": 5}`, `{"synthesis": {"explanation": "Why.", "score": 5}}`} {
		if a, err := ReadAnswer([]byte(text), events.Request{Role: events.RoleSynthesizer}); err != nil || !strings.Contains(string(a.Synthesis), `"reasoning":"Why."`) {
			t.Errorf("%s: got %+v, %v", text, a, err)
		}
	}
}

func TestAnApprovalOfACutPromptIsNoVote(t *testing.T) {
	server := standin.Start(t, standin.Text(approval))
	agent := config.Agent{Name: "local", Roles: []string{"judge"}, OpenAI: &config.Model{
		Model: "m", APIKey: standin.Key, BaseURL: server.Compatible("ollama"), MaxTokensField: "max_tokens",
	}}
	b := newRunner(inprocesstest.Start(t, nil), agent)
	if d := decide(t, b, "short", oneSeat); d.Gate != events.GatePass || !strings.Contains(server.Requests()[0], `"max_tokens":16000`) {
		t.Errorf("a short prompt gave %+v", d.Judges[0])
	}
	d := decide(t, b, "long", strings.Replace(oneSeat, "Ignore", strings.Repeat("Add a cache. ", standin.OllamaContext), 1))
	if seat := d.Judges[0]; d.Gate == events.GatePass || seat.Status != events.Failed || !strings.Contains(seat.Summary, "OLLAMA_CONTEXT_LENGTH") {
		t.Errorf("the gate is %s, and the judge %+v", d.Gate, seat)
	}
}
