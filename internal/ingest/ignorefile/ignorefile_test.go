package ignorefile

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gavel/gavel/aggregate/codereview"
)

const sample = `# Agreed in review.
- finding: 00123456
  path: a.go
  reason: "One goroutine: no race"
  expires: 2030-01-31
- finding: 12e45678
  path: b.go
  reason: >
    Two
    lines
- {tool: lint, rule: 501, path: "**/*_test.go", reason: no}
`

func TestParse(t *testing.T) {
	want := []codereview.Ignore{
		{Finding: "00123456", Path: "a.go", Reason: "One goroutine: no race", Expires: "2030-01-31"},
		{Finding: "12e45678", Path: "b.go", Reason: "Two lines"},
		{Tool: "lint", Rule: "501", Path: "**/*_test.go", Reason: "no"},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), utf16, "---\n" + sample} {
		if got, err := Parse([]byte(text)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %+v and %v", text, got, err)
		}
	}
	for _, text := range []string{"", "\n", "# Nothing yet.\n", "[]"} {
		if got, err := Parse([]byte(text)); err != nil || len(got) != 0 {
			t.Errorf("%q: got %+v and %v, want no rules", text, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"- rule: A\n": "entry 1 has no reason",
		"- rule: A\n  reason: x\n  expiry: 2030-01-31\n": `unknown field "expiry"`,
		"- rule: A\n  reason: x\n  expires: soon\n":      "2030-01-31",
		"- rule: [A, B]\n  reason: x\n":                  "give one value",
		"- reason: x\n":                                  "would match every finding",
		"rule: A\nreason: x\n":                           "write a list",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		rules, _ := Parse(data)
		for _, rule := range rules {
			if rule.Reason == "" {
				t.Errorf("%+v has no reason", rule)
			}
		}
	})
}
