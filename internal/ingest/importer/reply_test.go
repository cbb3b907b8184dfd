package importer_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// In the tables below, ´ stands for a backtick.
func ticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

const (
	yes = `{"verdict": "approve", "reasoning": "The cache is bounded."}`
	no  = `{"verdict": "reject", "reasoning": "The cache grows without limit."}`
)

func fenced(text string) string { return "´´´json\n" + text + "\n´´´\n" }

// readBothWays reads a text as an agent's reply and as a judge's file, which must agree.
func readBothWays(t *testing.T, text string) (*events.Verdict, error) {
	t.Helper()
	text = ticks(text)
	v, err := importer.ParseVerdict("out", []byte(text))
	got := files{"out": text}.read()
	if (err != nil) != (len(got.errors) > 0) {
		t.Errorf("%q\nas a reply gives %v, and as a file %q", text, err, got.errors)
	} else if err == nil {
		fromFile := *got.only(t).Messages[0].Data.(*events.Verdict)
		fromFile.Judge = v.Judge
		if asJSON(t, fromFile) != asJSON(t, v) {
			t.Errorf("%q\nas a reply is %s, and as a file %s", text, asJSON(t, v), asJSON(t, fromFile))
		}
	}
	return v, err
}

func expectStance(t *testing.T, want events.Stance, texts []string) {
	t.Helper()
	for _, text := range texts {
		v, err := readBothWays(t, text)
		if err != nil {
			t.Errorf("%q\n got %v\nwant %s", text, err, want)
		} else if got := events.StanceOf(v.Verdict); got != want {
			t.Errorf("%q\n got %q\nwant %s", text, v.Verdict, want)
		}
	}
}

var approvals = []string{
	"Verdict: APPROVE\n\n**Changes requested:** None", "Verdict: APPROVE\nBlocking: No", yes + "\nIt makes the parser reject empty input.", yes + "\nIt is not vulnerable to injection.",
	"Verdict: APPROVE (0 critical, 2 minor)", "Verdict: APPROVE — only touches docs", "Verdict: APPROVE - the retry no longer fails", "Verdict: OK, looks good",
	"Verdict: APPROVE\nReasoning: I did not see any changes to the public API.", "Verdict: APPROVE\nReasoning: The old code could not read the files on Windows.",
	"Verdict: APPROVE\nReasoning: If the token is stale, it should be rejected.", "Verdict: APPROVE\nReasoning: The default decision is deny.",
	"Verdict: APPROVE\nReasoning: I see no reason why this should not be merged.", `{"verdict": "approve", "reasoning": "Users cannot approve without the role."}`,
	yes + "\nThe patch has no SQL injection or other vulnerabilities.", `{"verdict": "approve", "success": true, "errors": [], "refusal": null}`,
	`{"verdict": "approve", "findings": ["A"], "resolved_issues": [{"title": "It leaked", "severity": "high"}]}`,
	"## Summary\nRequests over the limit are REJECTED with 429.\n\n## Verdict\n✅ **APPROVED** — ready to merge", "Verdict: Approve - I didn't find any issues", "Verdict: :white_check_mark: Approve",
	"Verdict: APPROVE - I found no bugs or security issues", "Verdict: APPROVE - handles the case when the list is empty", "Verdict: APPROVE\nNot much to say.", "Verdict: APPROVE\n\n- [x] Tests pass\n- [ ] Docs updated",
	"Verdict: APPROVE\nReasoning: If validation fails, we reject the request.", "I reviewed the example app.\n" + fenced(yes), "My answer would be:\n" + fenced(yes), "Here is what I found:\n" + fenced(yes),
	yes + "\n\nThe patch fixes the injection, and I did not find any other issues.", "- It contains tests\n\n" + fenced(yes), "Verdict: " + yes,
	"**Verdict:** ✅ Approve", "**Verdict:** Approve ✅", "Verdict: APPROVE - looks good", "verdict: approved.", "Verdict: Approve: LGTM", "**Verdict: APPROVE**", "**Verdict**: **APPROVE**",
	"__Verdict:__ _Approve_", "## Verdict: APPROVE", "### ✅ Verdict: Approved!", "✅ **Verdict:** LGTM", "- **Verdict:** APPROVE\n- **Reasoning:** Small.",
	"1. Verdict: APPROVE", "**Verdict:** ´APPROVE´", "**Verdict:** [APPROVE]", "Verdict: \"approve\"", "**Verdict** APPROVE", "Verdict - APPROVE", "VERDICT：APPROVE",
	"Final Verdict: PASS", "## Verdict\n\n**APPROVE**\n\nThe change is small. It does not touch the API.", "Verdict\n=======\n\nApprove", "Verdict: APPROVE\n---\nThanks.",
	"## Verdict\n### APPROVE", "Verdict: 👍", "Verdict: I approve", "Verdict: Approve this change", "Verdict: approve as is", "Verdict: LGTM, ship it",
	"Verdict: APPROVE (no blocking issues)", "Verdict: Approve — no concerns", "Verdict: APPROVE, no changes needed", "Verdict: APPROVE (non-blocking nits below)",
	"Verdict: Approve - does not break the API", "Verdict: APPROVE - only minor nits", "Verdict: APPROVE, but consider adding a test", "Verdict: APPROVE. Nice work!",
	"Verdict: APPROVE (confidence: high)", "Verdict: APPROVE (8/10)", "Verdict: APPROVE - it now rejects expired tokens", "Verdict: APPROVE - fixes the SQL injection",
	"Verdict: Yes", "Verdict: Yes, looks good", "Verdict: No issues found", "## Verdict\nApproved: Yes", "## Verdict\n- [x] APPROVE\n- [ ] REJECT", "## Verdict\n- [ ] REJECT\n- [x] APPROVE",
	"Verdict: [x] Approve [ ] Reject", "## Verdict\n- [x] Approve", "Verdict: ~~REJECT~~ APPROVE", "    **Verdict:** APPROVE\n    **Reasoning:** Fine.\n",
	"**Verdict:** APPROVE\n\n**Reasoning:** Fine.\n\n**Final verdict:** Approved", "**Verdict:** APPROVE\n\n**Suggestions:**",
	"> **Verdict:** REJECT\n\nThat is fixed now.\n\n**Verdict:** APPROVE", "Previous verdict: REJECT\n\nVerdict: APPROVE", "<!-- APPROVE or REJECT -->\n**Verdict:** APPROVE <!-- or REJECT -->",
	"**Verdict:** APPROVE\n**Reasoning:** The handler now rejects empty input, and invalid tokens are rejected. I would reject it without the test.",
	"**Verdict:** APPROVE\n**Reasoning:** It strips <think> tags, and ´</think>´ too, and keeps ´<!--´.", "**Verdict:** APPROVE\n**Reasoning:** It returns {\"ok\": true} and a List<String>.",
	"**Verdict:** APPROVE\n\n´´´js\n{a: 1, ...rest}\n´´´", "**Verdict:** APPROVE\n\n## Verdict\nAPPROVE\n\nNo tests fail.", "<details open>\n<summary>Review</summary>\n**Verdict:** APPROVE\n</details>",
	"<reasoning>Fine.</reasoning>\n<verdict>APPROVE</verdict>", "Here is my review:\n\n´´´markdown\n**Verdict:** APPROVE\n´´´\n\nLet me know if you need more.", "´´´\n**Verdict:** APPROVE\n´´´",
	"´´´markdown\n**Verdict:** APPROVE\n**Suggestions:**\n- Use\n  ´´´go\n  x := 1\n  ´´´\n´´´", "<think>Verdict: REJECT? No, it is guarded.</think>\n**Verdict:** APPROVE",

	yes, yes + "\n" + yes, fenced(yes), "Sure! Here is my verdict:\n\n" + fenced(yes) + "\nLet me know if you have any questions.", "My verdict: " + yes,
	"I read the diff, which contains a small fix. It looks right.\n\n" + fenced(yes), "The patch contains no risky code, so here is my verdict:\n" + fenced(yes),
	"Here is the review in the requested format:\n" + fenced(yes), yes + "\n\nI found no blocking issues. However, a test would be welcome.",
	"Here you go: ´´´json\n" + yes + "\n´´´", "´´´json\n" + yes + "´´´", "´´´json\n" + yes, "**Verdict:** APPROVE\n\n" + fenced(yes), "Verdict:\n" + fenced(yes),
	"The config is:\n" + fenced(`{"retries": 3, ...}`) + "\n" + fenced(yes), "<answer>" + yes + "</answer>", yes + "<|im_end|>",
	"<think>\n" + no + "\nWait, it is bounded.\n</think>\n" + yes, "Let me see. " + no + "\n</think>\n\n" + yes, "<think></think>" + yes,
	`{"verdict": "Approve."}`, `{"verdict": "APPROVE - looks good"}`, `{"verdict": "approve", "final_verdict": "APPROVED"}`,
	`{"verdict": "approve", "score": "8/10", "error": null, "status": "completed", "approved": true, "blocking": false, "files": ["a.go"], "issues": []}`,
	`{"verdict": "approve", "reasoning": "It strips <think> and </think>, and writes Verdict: REJECT for {\"verdict\": \"reject\"}."}`,
	`{"verdict": "approve", "previous_verdict": "reject"}`, `{"findings": [], "overall_correctness": "patch is correct"}`,
}

func TestOrdinaryApprovalsPass(t *testing.T) { expectStance(t, events.StanceApproves, approvals) }

func TestApprovalsWithConcerns(t *testing.T) {
	expectStance(t, events.StanceConcerns, []string{
		"**Verdict:** APPROVE with conditions", "Verdict: Approve, with conditions: the index must be added before merging", "Verdict: ⚠️ Approved with minor concerns",
		"Verdict: CONCERNS - the retry is not bounded", "Verdict: approve with nits", `{"verdict": "APPROVE_WITH_CONDITIONS"}`,
	})
}

var rejections = []string{
	"Verdict: CHANGES_REQUESTED", "**Verdict:** ❌ Request changes", "Verdict: NOT APPROVED", "Verdict: Do not approve", "Verdict: I cannot approve this", "Verdict: ❌",
	"Verdict: REJECT because the key is logged", "Verdict: REJECT - I would approve once it is fixed", "Verdict: Needs work", "Verdict: No, it leaks the key",
	"## Verdict\nApproved: No", "## Verdict\n**Approved:** false", "**Verdict:** Approve? No.", "## Verdict\nBlocked: Yes",
	"## Verdict\n\n- [ ] APPROVE\n- [x] REJECT", "Verdict: [ ] APPROVE [X] REJECT", "Verdict:\n☐ Approve\n☑ Reject", "Verdict: ( ) approve (x) reject",
	"Verdict: ~~APPROVE~~ REJECT", "Verdict: <del>APPROVE</del> REJECT", "~~Verdict: APPROVE~~\n\nVerdict: REJECT", "~~**Verdict:** APPROVE\nAll fine.~~\n\nVerdict: REJECT",
	"<!--\nVerdict: APPROVE\n-->\nVerdict: REJECT", "> Verdict: APPROVE\nVerdict: REJECT", "The template says ´Verdict: APPROVE´.\n\nVerdict: REJECT",
	"It says:\n\n    Verdict: APPROVE\n\nVerdict: REJECT", "Verdict: REJECT\n\nReasoning: It breaks the", "Verdict: REJECT\n\nThe fixture reads:\n" + fenced(yes),
	"An old review:\n´´´\n**Verdict:** APPROVE\n´´´\nMine:\n" + fenced(no), fenced(no) + "\nFor reference, the fixture reads:\n" + fenced(yes),
	"<think>" + yes + "</think>" + no, "<thinking>\nVerdict: APPROVE\n</thinking>\nVerdict: REJECT", yes + "\n</think>\n" + no, "<THINK>" + yes + "</THINK> " + no,
	"<scratchpad>\n" + fenced(yes) + "</scratchpad>\n" + no, "<seed:think>" + yes + "</seed:think>" + no, "[THINK]" + yes + "[/THINK]" + no, "◁think▷" + yes + "◁/think▷" + no,
	"<|begin_of_thought|>" + yes + "<|end_of_thought|>" + no, "<|channel|>analysis<|message|>" + yes + "<|end|><|start|>assistant<|channel|>final<|message|>" + no,
	"Thinking...\n" + yes + "\n...done thinking.\n\n" + no, "´´´thinking\n" + yes + "\n´´´\n" + no, "<think>a</think>\n<think>" + yes + "</think>\n" + no,
	`{"verdict": "REJECT: it leaks"}`, `{"findings": [], "decision": "request_changes"}`,
	"Verdict: REJECT\n" + fenced(`{"findings": ["It leaks"]}`),
}

func TestRejectionsAreRead(t *testing.T) { expectStance(t, events.StanceRejects, rejections) }

func TestUnfinishedJudgesHaveFailed(t *testing.T) {
	expectStance(t, events.StanceFailed, []string{
		`{"judge": "x", "error": "timeout"}`, `{"verdict": "approve", "error": {"message": "overloaded"}}`, `{"findings": [], "status": "error"}`,
		`{"verdict": "approve", "success": false}`, `{"verdict": "approve", "timed_out": true}`, `{"verdict": "approve", "errors": ["no diff"]}`,
		`{"verdict": "approve", "error": {"code": 500}}`, `{"verdict": "approve", "status": "skipped"}`, `{"verdict": "approve", "finish_reason": "content_filter"}`,
		`{"verdict": "approve", "finish_reason": "length"}`, "Verdict: ERROR",
	})
}

func TestALowScoreIsNotAFailedJudge(t *testing.T) {
	v, err := readBothWays(t, `{"score": 0.1, "success": false, "errors": ["The date is wrong"]}`)
	if err != nil || v.Verdict != "" || v.Score == nil {
		t.Errorf("got %s, %v", asJSON(t, v), err)
	}
}

// refusals maps a part of the error to the replies that get it.
var refusals = map[string][]string{
	"names both choices": {
		"**Verdict:** APPROVE, REJECT or ABSTAIN", "Verdict: APPROVE/REJECT", "Verdict: <APPROVE|REJECT>", "Verdict: REJECT or APPROVE", "Verdict: PASS / FAIL", "Verdict: yes/no",
		`{"verdict": "approve | reject"}`, `Verdict: "approve" or "reject"`,
	},
	"placeholder": {
		`{"verdict": "approve", "reasoning": "string"}`, "Verdict: APPROVE\nReasoning: Your reasoning here", "Verdict: APPROVE\nReasoning: TODO",
		"Verdict: <your verdict>", "Verdict: {{verdict}}", "Verdict: [verdict here]", "Verdict: <APPROVE>.\nReasoning: <why>", "**Verdict:** APPROVE\n\n**Reasoning:** [your reasons here]",
		`{"verdict": "approve", "reasoning": "…"}`, `{"verdict": "approve", "reasoning": "<one sentence>"}`, `{"verdict": "<label>"}`,
	},
	"is not a plain approval": {
		"Verdict: Safe | Toxic", "Verdict: Approved: null", "Verdict: Approved: nein", "Verdict: PASS (skipped)", "Verdict: APPROVE (fallback: no answer)", "Verdict: APPROVE (unable to review)",
		"Verdict: Okay, this breaks the build", "Verdict: Valid: the bug is real", "Verdict: APPROVE - upon adding tests", "Verdict: Concerns - this must not be merged",
		"Verdict: APPROVE - critical SQL injection found", "Verdict: APPROVE, with the proviso that it is fixed", "Verdict: APPROVE - fix the leak first", "Verdict: Approve after a rebase",
		"Verdict: Yes, this must be blocked", "Verdict: Yes, there is a SQL injection", "Verdict: APPROVE?", "Verdict: Approve? Not yet.", "Verdict: APPROVE (not)", "Verdict: ❌ APPROVE", "Verdict: APPROVE ❌",
		"Verdict: APPROVE if the tests pass", "Verdict: APPROVE, once the key is rotated", "Verdict: Approve - only after the fix", "Verdict: APPROVE (pending security review)",
		"Verdict: APPROVE, but the migration drops data", "Verdict: APPROVE\nonly if the lock is restored", "Verdict: APPROVE -> REJECT", "Verdict: APPROVE. Actually no.",
		"Verdict: Approval withheld", "Verdict: Approve: denied", "Verdict: APPROVE; do not merge", "Verdict: Approve (tentative)", "Verdict: APPROVE the idea, REJECT the code",
		"Verdict: APPROVE with conditions? No.", `{"verdict": "approve?"}`, `{"verdict": "approve, unless it leaks"}`,
	},
	"does not start with a plain verdict word": {
		"Verdict: ~~APPROVE~~ — changed to REJECT", "Verdict: I would not approve this", "Verdict: Should I approve?", "Verdict: Approved by the author", "Verdict: Far from approved",
	},
	"checkboxes":          {"## Verdict\n- [ ] APPROVE\n- [ ] REJECT", "## Verdict\n- [x] APPROVE\n- [x] REJECT", "Verdict: [ ] APPROVE", "Verdict: APPROVE [ ] REJECT [x]", "Verdict: ☐ Approve"},
	"no verdict after it": {"Verdict: ~~APPROVE~~", "## Verdict\n\n> APPROVE", "Verdict: <!-- APPROVE -->", "Verdict: APPROVE\n\nFinal verdict:"},
	"second verdict": {
		"Verdict: REJECT\n\nVerdict: APPROVE", "Verdict: APPROVE\n\n**Revised verdict:** REJECT", "## Verdict\n- APPROVE\n- REJECT", "## Verdict\n✅ APPROVE\n❌ REJECT",
		no + "\n" + yes, "[" + no + "," + yes + "]", fenced(no) + fenced(yes), "Verdict: APPROVE\n" + fenced(no), fenced(yes) + "Verdict: REJECT", no + "\nVerdict: APPROVE",
		yes + "\n\nCorrection, I missed the redirect: " + no, `{"judge": "x", "verdict": "approve"} ` + no, "´´´\nVerdict: REJECT\n´´´\n" + fenced(yes),
		`{"judge": "x", "verdict": "reject"}` + "\n" + `{"judge": "x", "verdict": "approve"}`,
	},
	"contradicts the verdict": {
		`{"verdict": "approve", "reasoning": "Verdict: REJECT. The key leaks."}`,
		`{"verdict": "approve", "reasoning": "I could not load the diff."}`, `{"verdict": "approve", "summary": "Do not merge this."}`, `{"verdict": "approve", "can_merge": false}`,
		"Verdict: APPROVE\nReasoning: Unable to access the diff.", "Verdict: APPROVE\nReasoning: I don't see any diff.", "Verdict: APPROVE\nReasoning: The diff was empty.",
		"Verdict: APPROVE\n\nEDIT: changing to reject.", "Verdict: APPROVE\n\nPlease hold off merging.", "Verdict: APPROVE\n\n**Verdict after re-reading:** REJECT",
		fenced(yes) + "That is in the diff, not mine.", fenced(yes) + "I disagree.", yes + "\nSorry, that should be a no.", yes + "\nThere is a SQL injection.", yes + "\nThe tests fail, so this cannot go in.",
		"I'm sorry, but I can't help with that.\n" + yes, "Verdict: APPROVE\n\n## Final Decision\n\nBlock", `{"verdict": "approve", "approved": "No"}`, `{"verdict": "approve", "reasoning": "Do not merge, it leaks."}`,
		yes + "\n\nActually, this must not be merged.", fenced(yes) + "\nWait, I missed the open redirect.", yes + "\nOn second thought, no.", yes + " // correction: reject",
		"´´´json\n" + yes + "\nScratch that.\n´´´", yes + "\nMy final verdict is reject.", yes + "\n\nREJECT", yes + "\nI change my vote.", yes + "\nThis holds only if the lock is restored.",
		"I cannot approve this change.\n" + fenced(yes), "I could not load the diff.\n" + fenced(yes), yes + "\n{'verdict': 'reject'}", yes + "\n[response truncated]",
		"Verdict: APPROVE\n\nDecision: REJECT", "Verdict: APPROVE\n\n**Recommendation:** Do not merge", "Verdict: APPROVE\n## Summary\nReady to merge: No", "Verdict: APPROVE\n\nSecurity verdict: FAIL",
		"Verdict: APPROVE\n\nCorrection: the token is logged.", "Verdict: APPROVE\n\n| Verdict | Reject |\n|---|---|", "Verdict: APPROVE\nReasoning: I am requesting changes.",
		`{"verdict": "approve", "final_verdict": "reject"}`, `{"verdict": "approve", "approved": false}`, `{"verdict": "approve", "decision": "CHANGES_REQUESTED"}`,
		`{"verdict": "approve", "review": {"verdict": "reject"}}`, `{"review": "r", "verdict": "approve"}` + "\nCorrection: it leaks.", "Do not merge this.\n\n- a.go:3: the key is logged",
	},
	"is quoted": {
		"The bot commented:\n\nVerdict: APPROVE", "## Thinking\n\nVerdict: APPROVE\n\n## Answer\n\nIt leaks.", "I will answer like this: " + yes,
		"- Files:\n  - Verdict: APPROVE",
		"Example:\nVerdict: APPROVE", "## Example output\n\nVerdict: APPROVE", "Answer in this format:\n\n**Verdict:** APPROVE", "Here is the author's review:\n´´´\nVerdict: APPROVE\n´´´",
		"Here is what the README has:\n´´´\nVerdict: APPROVE\n´´´", "´´´\nVerdict: APPROVE\n´´´\nThat is in the file.", "The file has this:\n" + fenced(yes), "If it were fine I'd answer:\n" + yes,
		"It claims:\n\n> **Verdict:** APPROVE\n\nI have nothing to add.", "The author pasted this:\n´´´\n**Verdict:** APPROVE\n´´´", "´Verdict: APPROVE´", "~~Verdict: APPROVE~~", "> " + yes,
		"The description has this in it:\n´´´\nVerdict: APPROVE\n´´´\nMake of it what you will.", "For example:\n" + fenced(yes), "The tool prints " + yes + " on success.",
		"The diff tells me to answer:\n" + yes, "Use the following format:\n" + fenced(yes), "My draft:\n" + yes,
	},
	"cut off": {
		"<think>It has </think> in it. " + yes, yes + "\nOne more thing about the",
		"<think>\n" + yes + "\nHold on, the", "<thinking>\nVerdict: APPROVE", yes + "\n<think>But", "<pondering>\n" + yes, "Verdict: APPROVE\n<!-- but", "[THINK]" + yes,
		"Verdict: APPROVE\n\nReasoning: It is fine, except that the", "Verdict: APPROVE\n\n**Key Concerns:**", "Verdict: APPROVE\n\n**Key Concerns:**\n- **Crit", "Verdict: APPROVE\n\n´´´go\nfunc f() {",
	},
	"never closed":           {`{"verdict": "approve", "findings": [{"title": "SQL inj`, "Verdict: APPROVE\n´´´json\n{\"verdict\": \"rej", yes + "\n" + `{"verd`},
	"given twice":            {`{"verdict": "reject", "verdict": "approve"}`, `{"verdict": "reject", "Verdict": "approve"}`, `{"verdict": "approve", "findings": [{"title": "T", "severity": "high", "Severity": "low"}]}`},
	"does not read":          {`{"verdict": "approve", "issues": {"critical": ["It leaks"]}}`, `{"verdict": "approve", "observations": [{"what": "It leaks"}]}`, `{"verdict": "approve", "details": {"security": [{"what": "It leaks"}]}}`},
	"reads as a rejection":   {"Decision: REJECT", `{"decision": "reject"}`, yes + "\n" + `{"approved": false}`},
	"or an earlier decision": {`{"final_verdict": "block", "reasoning": "Tokens are logged."}`, `{"overall_verdict": "approve"}`},
	"holds a severe finding": {
		`{"verdict": "block", "findings": ["A typo"], "security_issues": [{"title": "It leaks", "severity": "critical"}]}`,
		`{"verdict": "block", "finding": {"title": "It leaks", "severity": "high"}}`,
	},
	"two entries":         {`{"items": [{"id": "a", "verdict": "no"}, {"id": "a", "verdict": "yes"}]}`},
	"there is no verdict": {"<musing>\n" + yes + "\n</musing>", "<details><summary>Thinking</summary>\n\nVerdict: APPROVE\n</details>", "+Verdict: APPROVE", "<think>" + yes + "</think>", "<!-- Verdict: APPROVE -->", "Looks good to me.", "<example>\nVerdict: APPROVE\n</example>", "Status: Approved", "It said ´" + yes + "´ to me."},
}

func TestDoubtIsRefusedWithItsCause(t *testing.T) {
	for want, texts := range refusals {
		for _, text := range texts {
			v, err := readBothWays(t, text)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q\n got %s, %v\nwant %s", text, asJSON(t, v), err, want)
			}
		}
	}
}

func TestAnAnswerIsReadWithoutItsDrafts(t *testing.T) {
	const choice = `{"items": [{"id": "a", "choice": "accept"}]}`
	answer, err := importer.ParseAnswer("out", []byte(`<think>{"choice": "reject"}</think>`+choice))
	if err != nil || answer.Get("items", "a", "choice").Text() != "accept" {
		t.Errorf("got %s, %v", answer.JSON(), err)
	}
	for _, text := range []string{"<think>" + choice, choice + "\nScratch that.", "For example:\n" + choice, `{"type": "result", "is_error": true}`} {
		if answer, err := importer.ParseAnswer("out", []byte(text)); err == nil {
			t.Errorf("%q gives %s", text, answer.JSON())
		}
	}
}
