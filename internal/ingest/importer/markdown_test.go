package importer_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/ingest/importer"
)

var markdownCases = map[string]struct{ text, want string }{
	"labelled lines first": {
		"# Review\n**Judge:** Skeptic\n**Focus:** risk\n\n**Verdict:** ❌ **REJECT** (for now)\n**Reasoning:** One.\n\nTwo.\n**Key Concerns:**\n- A\n\n**Suggestions:**\n1. B\n2) C\n\nThanks for reading.",
		`{"findings":[{"title":"A"}],"judge":"Skeptic","reasoning":"One.\n\nTwo.","suggestions":[{"title":"B"},{"title":"C"}],"verdict":"reject"}`,
	},
	"lead-ins that look like labels": {
		"**Verdict**: approve\n**Key Concerns:**\n- **Cost:** it\n  doubles\n* **Verdict:** unclear to users",
		`{"findings":[{"title":"Cost: it doubles"},{"title":"Verdict: unclear to users"}],"verdict":"approve"}`,
	},
	"nested bullets and code": {
		"**Verdict:** APPROVE\n**Suggestions:**\n- Split it:\n  - reader\n  - writer\n- Use this\n\n  ```md\n  **Verdict:** REJECT\n  - no point\n  ```\n- Last",
		`{"suggestions":[{"detail":"- reader\n- writer","title":"Split it"},{"detail":"` + "```md\\n**Verdict:** REJECT\\n- no point\\n```" + `","title":"Use this"},{"title":"Last"}],"verdict":"approve"}`,
	},
	"JSON in a suggestion": {
		"**Verdict:** REJECT\n**Suggestions:**\n- Send\n  ```json\n  {\"verdict\": \"approve\"}\n  ```",
		`{"suggestions":[{"detail":"` + "```json\\n{\\\"verdict\\\": \\\"approve\\\"}\\n```" + `","title":"Send"}],"verdict":"reject"}`,
	},
	"a strength has no severity or place": {
		"**Verdict:** APPROVE\n**Strengths:**\n- Critical: a.go:3 is tested\n- None",
		`{"strengths":[{"title":"Critical: a.go:3 is tested"}],"verdict":"approve"}`,
	},
	"headings": {
		"## Verdict\n\nApprove, with conditions\n\n## Concerns\n### 1. Slow\nIt scans.\n- twice\n## Notes\n- not a concern",
		`{"findings":[{"detail":"It scans.\n- twice","title":"Slow"}],"verdict":"approve with conditions"}`,
	},
	"colour and no-break spaces": {
		"\x1b[1m**Verdict:**\x1b[0m\u00a0REJECT\n\x1b[32m**Key\u00a0Concerns:**\x1b[0m\n-\u00a0Too\u00a0slow\n**Score:** 4/10",
		`{"findings":[{"title":"Too slow"}],"score":4,"verdict":"reject"}`,
	},
	"nothing to raise": {
		"**Verdict:** APPROVE\n**Key Concerns:** None.\n**Suggestions:**\n- N/A",
		`{"verdict":"approve"}`,
	},
	"a table of its own":  {"| Item | Verdict |\n|---|---|\n| cost | fine |\n\n**Verdict:** APPROVE", `{"verdict":"approve"}`},
	"a label before JSON": {"Verdict:\n```json\n{\"verdict\": \"reject\"}\n```", `{"verdict":"reject"}`},
	"the template":        {"**Verdict:** [APPROVE | REJECT]", "out:1: the verdict \"approve | reject\" names both"},
	"two verdicts":        {"**Verdict:** APPROVE\n\n**Verdict:** REJECT", "out:3: a second verdict"},
	"no word":             {"**Verdict:**\n**Reasoning:** Fine.", "no verdict after it"},
}

func TestMarkdown(t *testing.T) {
	for name, c := range markdownCases {
		v, err := importer.ParseVerdict("out", []byte(c.text))
		if err != nil && !strings.Contains(err.Error(), c.want) || err == nil && asJSON(t, v) != c.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", name, asJSON(t, v), err, c.want)
		}
	}
}

func TestPersonasAreSeatedSoThatTheMissingAreNamed(t *testing.T) {
	f := files{"skeptic.md": "**Verdict:** REJECT", "purist.md": "**Verdict:** APPROVE"}
	if seats := f.read().only(t).Implied.Judges; len(seats) != 5 {
		t.Errorf("the seats are %q", seats)
	}
	f["guest.md"] = "**Verdict:** APPROVE"
	if seats := f.read().only(t).Implied.Judges; seats != nil {
		t.Errorf("with a guest, the seats are %q", seats)
	}
}
