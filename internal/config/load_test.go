package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
)

func loadText(t *testing.T, text string, sections ...string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gavel.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, aggregate.New(builtin.Policies()...), sections...)
}

const pipelinesFile = `# Shared settings.
pipelines:
  base: &base
    judges: [Ann, "Bo, Jr", 007]
    require: all
    timeout: 2d
  evals:
    <<: *base
    policy: Vote
    quorum: ${QUORUM}
    locked: yes
    params: {pass: ["yes", "1.0"], weights: {Ann: 1.5, "007": .5}}
`

func TestLoadReadsAFileHoweverItIsSaved(t *testing.T) {
	t.Setenv("QUORUM", "2")
	base := events.Settings{Judges: []string{"Ann", "Bo, Jr", "007"}, Require: []string{"all"}, Timeout: events.Duration(48 * time.Hour)}
	evals := base
	evals.Policy, evals.Quorum, evals.Params = "vote", 2, []byte(`{"pass":["yes","1.0"],"weights":{"Ann":1.5,"007":0.5}}`)
	want := map[string]aggregate.Pipeline{"base": {Settings: base}, "evals": {Settings: evals, Locked: true}}

	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(pipelinesFile)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": pipelinesFile, "BOM": "\ufeff" + pipelinesFile, "CRLF": strings.ReplaceAll(pipelinesFile, "\n", "\r\n"),
		"UTF-16": string(wide), "document marks": "---\n" + pipelinesFile + "...\n", "no last newline": strings.TrimSpace(pipelinesFile),
	} {
		c, err := loadText(t, text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := c.Rules(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestLoadTakesJSONAndEmptyFiles(t *testing.T) {
	for text, pipelines := range map[string]int{"": 0, "# nothing\n": 0, "pipelines:\n": 0, `{"pipelines": {"quick": {"timeout": "1s"}}}`: 1, "pipelines: {a: }": 1} {
		if c, err := loadText(t, text); err != nil || len(c.Pipelines) != pipelines {
			t.Errorf("%q: got %+v, %v", text, c, err)
		}
	}
}

func TestLoadNamesTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"pipeline: {}":                                      `:1: unknown key "pipeline"; the keys here are`,
		"pipelines:\n  a:\n    size: many":                  ":3: pipelines.a.size: expected a whole number",
		"pipelines:\n  a:\n    size: 3\n    quorum: 4":      ":4: pipelines.a: quorum is 4; with 3 seats",
		"pipelines:\n  a:\n    size: 3\n    timeout: 10":    `:4: pipelines.a.timeout: "10" is not a length of time`,
		"pipelines:\n  a:\n    size: 3\n    policy: coin":   `:4: pipelines.a: policy "coin" is unknown`,
		"pipelines:\n  a:\n    params:\n      vetoo: []":    ":4: pipelines.a: params.vetoo is not a setting",
		"pipelines:\n  a.b: {}":                             ":2: pipelines.a.b: pipeline \"a.b\" may hold only",
		"pipelines: [a]":                                    ":1: pipelines: expected keys with values",
		"pipelines:\n  a: {}\n  a: {}":                      ":3: not valid YAML",
		"pipelines:\n  a: *b":                               ":2: *b has no anchor",
		"pipelines: {}\n---\nstorage: {}":                   ":3: a second YAML document",
		"storage: {max_bytes: {log: 100}}":                  ":1: storage.max_bytes.log: expected a size of at least 1MiB",
		"storage: {max_bytes: {log: '1,5GB'}}":              ":1: storage.max_bytes.log: expected a size",
		"storage:\n  replicas: 9":                           ":2: storage.replicas: 9 is out of range",
		"storage:\n  prefix: ${GAVEL_TEST_UNSET}":           ":2: storage.prefix: the environment variable GAVEL_TEST_UNSET is not set",
		"storage:\n  prefix: hunter2\n   partitions: [":     "not valid YAML",
		"\ufeff" + strings.Repeat("#", maxFileBytes+1):      "larger than 4.0 MiB",
		strings.Repeat("#", maxFileBytes+1):                 "larger than 4.0 MiB",
		"pipelines:\n  a:\n    params:\n" + aliasesUpon(12): "values, which is the limit",
	} {
		_, err := loadText(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "gavel.yaml") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

// aliasesUpon returns a few lines that stand for 8 to the power of levels values.
func aliasesUpon(levels int) string {
	text := "      a: &a [x]\n"
	for name := 'b'; name < 'b'+rune(levels); name++ {
		text += "      " + string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+" ,", 7) + "*" + string(name-1) + " ]\n"
	}
	return text
}

func TestAVariableIsOnlyEverAValue(t *testing.T) {
	t.Setenv("JUDGE", "Ann], locked: true, x: [")
	c, err := loadText(t, `pipelines: {a: {judges: ["${JUDGE}", "$${JUDGE}"]}}`)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := c.Pipelines["a"], (Pipeline{Judges: Names{os.Getenv("JUDGE"), "${JUDGE}"}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestACommandNeedsOnlyItsOwnSectionsVariables(t *testing.T) {
	const text = "storage: {prefix: '${GAVEL_TEST_UNSET}'}\npipelines: {a: {size: 2}}"
	if c, err := loadText(t, text, "pipelines"); err != nil || c.Pipelines["a"].Size != 2 {
		t.Errorf("got %+v, %v", c, err)
	}
	if _, err := loadText(t, text, "storage"); err == nil {
		t.Error("an unset variable passed in a section that is used")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(pipelinesFile)
	f.Add("storage:\n  ? prefix\n  : !!str |\n    a\n")
	engine := aggregate.New(builtin.Policies()...)
	f.Fuzz(func(t *testing.T, text string) {
		// The publishers are left unchecked, so that no generated path is opened.
		c, err := Parse("", text, engine, "storage", "pipelines")
		if (c == nil) == (err == nil) {
			t.Errorf("got %v and %v", c, err)
		}
	})
}
