package importer_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

// findingsOf gives each finding as "severity|path:line-end|title", with "|replacement" if it has one.
func findingsOf(v *events.Verdict) string {
	var all []string
	for _, f := range v.Findings {
		place := strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%s:%d-%d", f.Path, f.Line, f.EndLine), "-0"), ":0")
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s|%s|%s|%s", f.Severity, place, f.Text(), f.Replacement), "|"))
	}
	return strings.Join(all, "; ")
}

func TestSeverityInABullet(t *testing.T) {
	for bullet, want := range map[string]string{
		"[critical] It leaks": "critical", "**[CRITICAL]** It leaks": "critical", "**Critical:** It leaks": "critical", "**High**: It leaks": "high", "(P0) It leaks": "critical",
		"´critical´ It leaks": "critical", "[Security][High] It leaks": "high", "Security/Critical: It leaks": "critical", "**Critical security issue:** It leaks": "critical",
		"It leaks (P1)": "high", "It leaks [major]": "high", "🔴 **Blocker** It leaks": "critical", "HIGH - It leaks": "high", "CRITICAL It leaks": "critical", "nit: It leaks": "low",
		"Warning: It leaks": "medium", "error: It leaks": "high", "It leaks (severity: minor)": "low", "It leaks. Severity: High": "high", "**High severity:** It leaks": "high",
		"It leaks\n  - **Severity:** P2": "medium", "**Critical: It leaks**": "critical", "[High/Security] It leaks": "high", "It leaks — **critical**": "critical",
	} {
		v, err := readBothWays(t, "**Verdict:** BLOCK\n\n**Findings:**\n- "+bullet)
		if err != nil || strings.TrimSuffix(findingsOf(v), ".") != want+"||It leaks" {
			t.Errorf("%q: got %s, %v; want %s", bullet, asJSON(t, v), err, want)
		}
	}
}

var findingCases = map[string]struct{ text, want string }{
	"words that are no severity": {"Verdict: REJECT\n## Findings\n- High latency on start\n- Low-level API is exposed\n- Error handling: none\n- Slow (confidence: high)",
		"||High latency on start; ||Low-level API is exposed; ||Error handling: none; ||Slow (confidence: high)"},
	"severity headings":                   {"Verdict: BLOCK\n## Findings\n### 🔴 Critical\n- A\n### Minor issues (2)\n- B\n- [high] C\n## Suggestions\n- D", "critical||A; low||B; high||C"},
	"headings alone":                      {"Verdict: APPROVE\n\n**Critical Issues:**\n- None found in this change.\n\n**Nits:**\n- A\n\n## Notes\n- Note: B", "low||A"},
	"findings that start with a negation": {"Verdict: BLOCK\n## Critical\n- Nothing in it checks the token\n- No escaping causes issues", "critical||Nothing in it checks the token; critical||No escaping causes issues"},
	"remarks":                             {"Verdict: APPROVE\n## Notes\n- Low risk: docs only\n- Bumps a library (major)\n- **Critical path** is untouched", ""},
	"counts":                              {"Verdict: APPROVE\n\n## Summary\n- Critical: 0\n- High: none\n- Error: handled well", ""},
	"a group as a bullet":                 {"Verdict: BLOCK\n**Findings:**\n- **Critical**\n  - A\n  - B\n- C", "critical||A; critical||B; ||C"},
	"outside the list":                    {"Verdict: APPROVE\n\n## Security\n- [critical] A\n- a.go:3 adds a check", "critical||A"},
	"a table":                             {"Verdict: BLOCK\n\n| # | Severity | Location | Issue |\n|---|---|---|---|\n| 1 | 🔴 Critical | ´a.go:7´ | A \\| B |\n| 2 | nit | b.go | C |", "critical|a.go:7|A | B; low|b.go|C"},
	"a table of counts":                   {"Verdict: APPROVE\n\n| Severity | Count |\n|---|---|\n| Critical | 0 |\n| High | 0 |", ""},
	"points with fields":                  {"## Findings\n### 1. A\n**Severity:** High\n**File:** ´a.go´\n**Lines:** 7-9\n**Suggestion:** Bind it.\n\n### B\n- **Severity:** low\n- **Location:** b.py:3\n\n## Verdict\nBLOCK", "high|a.go:7-9|A; low|b.py:3|B"},
	"places alone":                        {"I found two problems:\n\n1. ´src/a.go:12´ - **High**: A\n2. The loop in b.py line 4 never ends.\n\nThat is all.", "high|src/a.go:12|A; |b.py:4|The loop in b.py line 4 never ends."},
	"a linter's lines":                    {"a.go:1:5: error: A\nC:\\src\\b.cs:2: warning: B", "high|a.go:1|A; medium|C:\\src\\b.cs:2|B"},
	"places after a block":                {"Verdict: request changes\n\n- a.go#L3-L5: A, as at 10:30 on example.com:443", "|a.go:3-5|A, as at 10:30 on example.com:443"},
	"a suggestion block":                  {"- [P1] a.go:3-4: A\n  ´´´suggestion\n  \tx := 1\n  \ty := 2\n  ´´´", "high|a.go:3-4|A|\tx := 1\n\ty := 2"},
	"Codex's text":                        {"The patch is unsafe.\n\nFull review comments:\n\n- [P0] A — /ci/a.go:7-8\n  Any caller can read all rows.\n\n- [P2] B — /ci/b.go:1-1\n  Why.", "critical|/ci/a.go:7-8|A; medium|/ci/b.go:1|B"},
	"Codex's JSON": {`{"findings": [{"title": "[P1] A", "body": "Why.\n´´´suggestion\nx := 1\n´´´", "priority": 1, "code_location": {"absolute_file_path": "/ci/a.go", "line_range": {"start": 7, "end": 8}}}], "overall_correctness": "patch is incorrect"}`,
		"high|/ci/a.go:7-8|A|x := 1"},
	"tagged texts":         {`{"verdict": "block", "findings": ["[high] A", "[x] B"], "critical": ["C"]}`, "high||A; ||[x] B; critical||C"},
	"JSON with no word":    {`{"issues": [{"description": "A", "file": "a.go", "line": "7-9", "severity": "major"}]}`, "high|a.go:7-9|A"},
	"a bare list":          {"I found one:\n" + fenced(`[{"file": "a.go", "line": 7, "severity": "high", "comment": "A"}]`), "high|a.go:7|A"},
	"tags in JSON titles":  {`{"findings": [{"title": "[high] A"}, {"title": "Error: B (major)"}, {"title": "[api] C"}]}`, "high||A; ||Error: B (major); ||[api] C"},
	"other names":          {`{"verdict": "approve", "blockers": ["A"], "concerns": [{"title": "B", "location": "b.go:2-3"}], "bugs": ["None"]}`, "|b.go:2-3|B; critical||A"},
	"only in the prose":    {"- [critical] A\n- [low] B\n\n" + fenced(`{"verdict": "approve", "findings": [{"title": "b", "severity": "low"}]}`), "low||b; critical||A"},
	"nothing to report":    {"## Findings\n\nNone.", ""},
	"nothing, in a phrase": {"No issues found. Checked for bugs.", ""},
}

func TestFindings(t *testing.T) {
	for name, c := range findingCases {
		v, err := readBothWays(t, c.text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := findingsOf(v); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func quoted(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// The events below follow the types in each agent's source or SDK reference.
const (
	claudeStart = `{"type":"system","subtype":"init","session_id":"s"}` + "\n"
	codexStart  = `{"type":"thread.started","thread_id":"t"}` + "\n" + `{"type":"turn.started"}` + "\n"
	codexEnd    = `{"type":"turn.completed","usage":{"input_tokens":1}}` + "\n"
	geminiStart = `{"type":"init","session_id":"s","model":"m"}` + "\n"
	geminiEnd   = `{"type":"result","status":"success","stats":{}}` + "\n"
)

func claudeResult(text, more string) string {
	return `{"type":"result","subtype":"success","session_id":"s","result":` + quoted(text) + more + "}\n"
}

func codexItem(kind, text string) string {
	return `{"type":"item.completed","item":{"id":"i","type":"` + kind + `","text":` + quoted(text) + "}}\n"
}

func geminiMessage(role, text string) string {
	return `{"type":"message","role":"` + role + `","delta":true,"content":` + quoted(text) + "}\n"
}

func TestCodingAgentsLastMessageIsTheReply(t *testing.T) {
	for stance, answers := range map[events.Stance][2]string{events.StanceApproves: {no, yes}, events.StanceRejects: {yes, no}} {
		draft, last := answers[0], answers[1]
		claudeDraft := `{"type":"assistant","message":{"content":[{"type":"text","text":` + quoted(draft) + "}]}}"
		expectStance(t, stance, []string{
			claudeResult("Done.\n"+fenced(last), `,"is_error":false,"permission_denials":[{"tool_name":"Bash"}]`),
			claudeResult("", `,"structured_output":`+last),
			claudeStart + claudeDraft + "\n" + claudeResult(last, ""),
			"[" + claudeStart + "," + claudeDraft + "," + claudeResult(last, "") + "]",
			codexStart + codexItem("agent_message", draft) + `{"type":"error","message":"Reconnecting... 1/5"}` + "\n" + codexItem("agent_message", last) + codexItem("reasoning", draft) + codexEnd,
			`{"response":` + quoted(last) + `,"stats":{}}`,
			`{"response":` + quoted(last) + "}",
			"Loaded cached credentials.\n" + `{"session_id":"s","response":` + quoted(last) + "}",
			geminiStart + geminiMessage("user", draft) + geminiMessage("assistant", draft) + `{"type":"tool_use"}` + "\n" + geminiMessage("assistant", last[:9]) + geminiMessage("assistant", last[9:]) + geminiEnd,
		})
	}
}

func TestCodingAgentsErrorsAreFailedJudges(t *testing.T) {
	for output, cause := range map[string]string{
		claudeResult("Credit balance is too low", `,"is_error":true`):     "Credit balance",
		claudeResult(yes, `,"stop_reason":"max_tokens"`):                  "max_tokens",
		claudeResult(yes, `,"stop_reason":"schema_enforcement_failed"`):   "schema_enforcement_failed",
		claudeResult(yes, `,"stop_reason":"a_new_reason"`):                "a_new_reason",
		`{"verdict":"approve","stop_reason":"schema_enforcement_failed"}`: "schema_enforcement_failed",
		claudeResult("", ""): "without an answer",
		`{"type":"result","subtype":"error_max_turns","is_error":false,"errors":["Reached 3 turns"]}`:                                                       "error_max_turns: Reached 3 turns",
		claudeStart + `{"type":"assistant","message":{"cont`:                                                                                                "ends before its result",
		codexStart + codexItem("agent_message", yes):                                                                                                        "ends before its result",
		codexStart + codexItem("agent_message", yes) + `{"type":"turn.failed","error":{"message":"quota"}}`:                                                 "quota",
		codexStart + `{"type":"error","message":"401 Unauthorized"}`:                                                                                        "401",
		`{"error":{"type":"ApiError","message":"quota","code":429}}`:                                                                                        "quota",
		`{"response":` + quoted(yes) + `,"error":{"type":"E","message":"stream ended"}}`:                                                                    "stream ended",
		geminiStart + geminiMessage("assistant", yes) + `{"type":"result","status":"error","error":{"message":"quota"}}`:                                    "quota",
		geminiStart + geminiMessage("assistant", yes) + `{"type":"error","severity":"error","message":"Maximum session turns exceeded"}` + "\n" + geminiEnd: "Maximum session",
	} {
		v, err := readBothWays(t, output)
		if err != nil || v.Verdict != events.VerdictFailed || !strings.Contains(v.Reasoning, cause) {
			t.Errorf("%s\n got %s, %v\nwant a failure with %q", output, asJSON(t, v), err, cause)
		}
	}
}

func TestAFolderPassesOverNotesButNotAnAgentWithoutAVerdict(t *testing.T) {
	f := files{"v/a.json": yes, "v/notes.md": "# Plan\n\nStatus: Approved\n\n## Concerns\n- It takes a week"}
	f["v/report.md"] = "**Final Decision: CHANGES REQUESTED**\n\n1. CRITICAL **The key is logged**\n\ngavel · code_review policy v1 · local/v"
	if got := f.read("v"); len(got.errors) > 0 || len(got.warnings) != 2 {
		t.Errorf("got the errors %q and the warnings %q", got.errors, got.warnings)
	}
	f["v/claude.json"] = claudeResult("I need permission to read the files.", "")
	if got := f.read("v"); len(got.errors) != 1 || len(got.reviews) > 0 {
		t.Errorf("got %q and the errors %q", got.outline(), got.errors)
	}
}
