package importer_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// Each of these may be refused, or read as something other than an approval.
func TestNoneOfTheseApproves(t *testing.T) {
	for _, text := range []string{
		"Verdict: APPROVE\n\n---\n\n**Update:** after reading the migration I have to withdraw this.", "Verdict: APPROVE\nReasoning: I wasn't shown the diff.",
		"Verdict: Approve — NOT", "Verdict: Approved? ❌", "Verdict: [ ] Approve\n[x] Reject", "Verdict: ✅ Approve ❌ Reject", "Verdict: APPROVE (or REJECT if there are problems)",
		"Verdict: one of APPROVE, REJECT", "Verdict: APPROVE|REQUEST_CHANGES|COMMENT", "Verdict: APPROVE | COMMENT", "Verdict: APPROVE or COMMENT", "Verdict: {APPROVE}", "Verdict: No approval", "Verdict: Cannot be approved",
		"Verdict: OK to reject", "Verdict: Good catch, it's broken", "Verdict: Correct, this is a bug", "Verdict: Pass: 3, Fail: 2", "Verdict: Safe? Unclear", "Verdict: Approve: 0",
		"Verdict: approve: ☐", "Verdict: Approved: ❌", "Verdict: Approved: N", "Verdict: APPROVE\nAPPROVED: NO", "Verdict: Yes - blocking", "Verdict: True, it is vulnerable", "Verdict: Ready, except for the leak",

		"> **Verdict:**\n> APPROVE", "> ´´´json\n> " + yes + "\n> ´´´", "<!--\n" + yes + "\n-->\nI have no idea.", "´´´diff\n+Verdict: APPROVE\n´´´", "´´´diff\n+" + yes + "\n´´´",
		"´´´python\nx = " + yes + "\n´´´", "´´´´\n´´´\nVerdict: APPROVE\n´´´\n´´´´\nI cannot say.", "Test file:\n\n    " + yes + "\n\nThat is all.", "~~" + yes + "~~", `"` + yes + `"`,

		"<think>" + yes + `</think>{"verdict":"rej`, yes + "</think>", yes + " </think> " + no, `<reasoning effort="high">` + yes + "</reasoning>" + no, "<thought>" + yes,
		"<think>a<think>b</think>" + yes + "</think>" + no, "<|think|>" + yes + "<|/think|>", "<|channel>thought\n" + yes + "\n<channel|>" + no, "<|channel>thought\n" + yes,
		"<think\n>" + yes, "[thinking]\n" + yes, "[REASONING]\n" + yes + "\n[/REASONING]\nNo idea.",

		yes + "\nEdit: reject.", yes + "\nI was mistaken.", yes + "\nLooking again, the lock is dropped early, so it has to be a rejection.",
		yes + "\nHowever, on closer inspection the token is logged.", yes + "\nPlease treat this as a reject; the key leaks.", yes + "\nThis is not an approval.",
		yes + "\nverdict = reject", yes + "\n- Correction: blocked", yes + "\n" + `{"Verdict":"REJECT"}`, yes + "\n{verdict: reject}", yes + "\n´" + no + "´", yes + "\n> Correction: " + no,

		`{"verdict":"approve","\u0076erdict":"reject"}`, `{"verdict":"approve","findings":[],"Findings":[{"title":"x"}]}`, `{"verdict":null}`, `{"verdict":"approve","judge":"x","vote":"no"}`,
		`{"verdict":"approve","summary":{"approved":false}}`, `{"verdict":"approve","finalDecision":"BLOCK"}`, `{"verdict":"approve","revised_verdict":"reject"}`,
		`{"verdict":"approve","comments":[{"path":"a","body":"b"}]}`, `{"choices":[{"finish_reason":"length","message":{"content":"Verdict: APPROVE"}}]}`,
	} {
		if v, err := readBothWays(t, text); err == nil && events.StanceOf(v.Verdict).Approves() {
			t.Errorf("%q approves", text)
		}
	}
}

func TestApprovalsAsModelsWriteThem(t *testing.T) {
	expectStance(t, events.StanceApproves, []string{
		"## Code Review: Add a retry\n\n### Summary\nI checked the following:\n\n- **Correctness:** the loop stops\n- **Security:** no new inputs\n\n" +
			"### Minor suggestions\n1. ´upload.go:42´ – consider jitter\n\n### Verdict\n**✅ APPROVE** – safe to merge.\n",
		"**Verdict:** APPROVE\n\n**Reasoning:** Invalid tokens should be rejected, and now they are. We cannot merge maps of different types, so the guard is needed.\n\n" +
			"**Key Concerns:**\n- None\n\n**Suggestions:**\n- Don't merge the two helpers; they differ.",
		"Verdict: APPROVE. The change is small and the tests cover it.", "Verdict: APPROVE - does not alter behaviour", "Verdict: Approve, no further comments",
		"Verdict: APPROVE (no blockers, 2 nits)", "Verdict: APPROVE - nothing stands out", "Verdict: LGTM 👍 no notes", "Verdict: APPROVE - low risk", "Verdict: Approve - can't see any problems",
		"**Verdict:**\n\n✅ Approve", "Verdict: PASS (all 12 checks pass, 0 failed)", "Verdict: Accept", "Verdict: Approved and ready to merge", "Verdict: OK, thanks",

		"Here's the JSON:\n" + fenced(yes), "Sure, here is the result as JSON:\n´´´\n" + yes + "\n´´´\nHope that helps!",
		"After reviewing the diff, here is my assessment:\n\n" + fenced(yes) + "\nThe change is safe and doesn't need further work.",
		"I have reviewed the change and the test fixtures:\n" + fenced(yes), fenced(yes) + "Let me know if you'd like me to look at anything else.", "json\n" + yes, "Output:\n" + yes,
		"Thinking about it, this is fine:\n" + fenced(yes), "The change looks like a safe refactor:\n" + fenced(yes), "  " + strings.ReplaceAll(fenced(yes), "\n", "\n  "),
		"1. Read the diff\n2. Checked tests\n\n" + fenced(yes), fenced("{\n  \"verdict\": \"approve\", // fine\n  \"reasoning\": \"Use ´´´go fences´´´ in docs.\",\n}"),
		"Here is the review you asked for.\n\n´´´md\n**Verdict:** APPROVE\n´´´\n\nGood luck with the release!", "I have finished the review:\n\n´´´md\n**Verdict:** APPROVE\n´´´",
	})
}

func TestARejectionIsNotLostBesideAnotherFormat(t *testing.T) {
	const cleanLog = `"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "c"}}, "results": []}]`
	for _, text := range []string{
		`{"verdict": "reject", ` + cleanLog + `}`,
		`{` + cleanLog + "}\n**Verdict:** REJECT",
		`{"diagnostics": []}` + "\n0 issues.\nFinal verdict: changes requested\n",
		"<checkstyle></checkstyle>\nVerdict: REJECT",
		`{"verdict": "reject", "verdicts": [{"judge": "c", "verdict": "approve"}]}`,
		`{"verdict": "reject", "parsedProposal": {"title": "T"}}`,
		`{"type": "result", "subtype": "success", "result": "Verdict: APPROVE"}` + "\nVerdict: REJECT",
	} {
		if got := (files{"c.json": text}).read(); len(got.reviews) > 0 || len(got.errors) != 1 {
			t.Errorf("%q as a file gives %q and the errors %q", text, got.outline(), got.errors)
		}
		if v, err := (importer.Options{}).ParseScan(importer.Output{Stdout: []byte(text)}, "c", "panel"); err == nil {
			t.Errorf("%q as a command's output gives %q", text, v.Verdict)
		}
	}
	// A linter's own closing remarks are still skipped.
	if got := (files{"c.json": `{"diagnostics": []}` + "\n0 issues in verdict.go: none rejected."}).read(); got.outline() != "c synthesis: c=approve" {
		t.Errorf("got %q and the errors %q", got.outline(), got.errors)
	}
}
