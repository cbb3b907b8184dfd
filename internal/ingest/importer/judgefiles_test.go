package importer_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gavel/gavel/internal/ingest/importer"
)

func TestAJudgesFileHasOneVoteAndNoOtherSay(t *testing.T) {
	const run = `{"tool": {"driver": {"name": "security"}}, "results": []}`
	for name, c := range map[string]struct{ file, text, refusal string }{
		"plain":             {"style.json", `{"verdict": "approve"}`, ""},
		"another's name":    {"style.json", `{"judge": "security", "verdict": "approve"}`, ""},
		"another spelling":  {"style.json", `{"persona": "security", "verdict": "approve"}`, ""},
		"another review":    {"style.json", `{"review": "other", "verdict": "approve"}`, ""},
		"Markdown":          {"style.md", "**Judge:** security\n\n**Verdict:** APPROVE\n", ""},
		"a tool's name":     {"style.sarif", `{"version": "2.1.0", "runs": [` + run + `]}`, ""},
		"two runs":          {"style.sarif", `{"version": "2.1.0", "runs": [` + run + `,` + run + `]}`, "one verdict"},
		"two verdicts":      {"style.jsonl", `{"judge": "style", "verdict": "approve"}` + "\n" + `{"judge": "security", "verdict": "approve"}`, "verdict"},
		"settings":          {"style.json", `{"quorum": 1, "verdicts": [{"judge": "style", "verdict": "approve"}]}`, "describes a review"},
		"a second file":     {"Security.md", "**Verdict:** APPROVE\n", "same judge"},
		"a folder":          {"style.json/security.json", `{"verdict": "approve"}`, "not a file"},
		"an unreadable one": {"style.json", `{"verdict": `, "style.json"},
	} {
		t.Run(name, func(t *testing.T) {
			files := fstest.MapFS{"v/security.json": {Data: []byte(`{"verdict": "reject"}`)}, "v/" + c.file: {Data: []byte(c.text)}}
			for review, err := range (importer.Options{FS: files}).JudgeFiles("v") {
				if c.refusal != "" {
					if review != nil || err == nil || !strings.Contains(err.Error(), c.refusal) {
						t.Fatalf("got %v, want a refusal with %q", err, c.refusal)
					}
					return
				}
				if err != nil {
					t.Fatal(err)
				}
				event, err := review.Messages[1].Encode("source", "id", review.ID)
				if err != nil || !slices.Equal(review.Judges(), []string{"security", "style"}) || !strings.Contains(string(event.Data), `"judge":"style"`) {
					t.Errorf("got the judges %q and the event %s (%v)", review.Judges(), event.Data, err)
				}
			}
		})
	}
}
