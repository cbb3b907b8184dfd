//go:build unix

package agent

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model/standin"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

const codeReview = `{"policy": "code_review", "judges": ["a"]}`

func TestAModelReviewsCodeAfterADraftIsSentBack(t *testing.T) {
	const answer = `{"findings": [{"title": "The query is built from input", "detail": "", "severity": "high", "category": "security", "suggestion": "",
		"path": "a.go", "line": 7, "end_line": 8, "replacement": "db.Query(q, id)"}], "reasoning": "One injection.", "verdict": "reject"}`
	service := inprocesstest.Start(t, nil)
	for _, model := range models(t, "judge", standin.Text(`<think>{"verdict": "approve"}`), standin.Text(answer)) {
		d := decide(t, newBench(service, model), model.Name, codeReview)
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
		d := decide(t, newBench(service, script("judge", c.script)), name, codeReview)
		if (d.Gate == events.GatePass) != c.passes || !strings.Contains(d.Judges[0].Summary, c.cause) {
			t.Errorf("%s: the gate is %s, and the judge %+v", name, d.Gate, d.Judges[0])
		}
	}
}
