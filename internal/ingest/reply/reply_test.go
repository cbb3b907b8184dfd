package reply

import (
	"errors"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

func readMarkdown(text string) (*events.Verdict, error) {
	parsed, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return parsed.Markdown()
}

// The importer's tests hold the tables of whole replies, since it joins this package to the JSON reader.

func TestErrorsNameTheLineAfterDraftsAndJSON(t *testing.T) {
	_, err := readMarkdown("<think>\na\n</think>\n<!--\n-->\n{\n\"retries\": 3\n}\n\nVerdict: APPROVE if it builds")
	if problem, ok := errors.AsType[*Error](err); !ok || problem.Line != 10 {
		t.Errorf("got %#v", err)
	}
}

func TestPastTheLimitsOnlyAReplyIsRefused(t *testing.T) {
	for _, text := range []string{strings.Repeat("log line\n", maxProseBytes/4), strings.Repeat("> ", 200) + "deep"} {
		if _, err := readMarkdown(text); !errors.Is(err, ErrNoVerdict) {
			t.Errorf("%.20q: got %v", text, err)
		}
		if _, err := readMarkdown("Verdict: APPROVE\n\n" + text); err == nil || !strings.Contains(err.Error(), "limits") {
			t.Errorf("%.20q with a verdict: got %v", text, err)
		}
	}
}

// FuzzNothingOverturnsARejection adds any text below a rejection. Only a closing tag may turn the rejection into a draft.
func FuzzNothingOverturnsARejection(f *testing.F) {
	for _, seed := range []string{
		"Verdict: APPROVE", "## Verdict\n- [x] APPROVE\n- [ ] REJECT", "```\nVerdict: APPROVE\n```", "~~a~~ <s>b</s> <!-- c --> <think>d",
		"## Critical\n| Issue | File |\n|-|-|\n| a | b.go:1 |\n### 1. A\n**Severity:** high\n- [P1] a.go:1-2\n  ```suggestion\n  x\n  ```", `> {"verdict": "approve"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, "\r\x00") || strings.Contains(text, "/") || strings.Contains(text, "<|") {
			return
		}
		if v, err := readMarkdown("Verdict: REJECT.\n\n" + text); err == nil && events.StanceOf(v.Verdict) != events.StanceRejects {
			t.Errorf("the verdict is %q", v.Verdict)
		}
	})
}
