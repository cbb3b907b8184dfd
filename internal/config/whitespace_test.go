package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/internal/config"
)

func TestMisplacedWhitespaceIsNamed(t *testing.T) {
	const tab, noBreak = "the line is indented with a tab", "the line has a no-break space"
	const agent = "agents:\n  - name: a\n    roles: judge\n    command: [sh]\n"
	for text, want := range map[string]string{
		"pipelines:\n\tp:\n\t\tpolicy: vote\n":                    ":2: " + tab,
		"pipelines:\r\n  p:\r\n  \tsize: 3\r\n":                   ":3: " + tab,
		"pipelines:\n  p:\n    size: 3\n\tlocked: true\n":         ":4: " + tab,
		"pipelines:\n\u00a0\u00a0p:\n":                            ":2: " + noBreak,
		"pipelines:\n  p:\n  \u00a0 locked: true\n":               ":3: " + noBreak,
		"pipelines:\n  p:\n    locked:\u00a0true\n":               ":3: " + noBreak,
		"pipelines:\n  p:\n    size\u202f: 3\n":                   ":3: " + noBreak,
		"pipelines:\n  p:\n    size: 3\u00a0\n":                   ":3: " + noBreak,
		"pipelines:\n  p: {size: 3,\u00a0quorum: 2}\n":            ":2: " + noBreak,
		"agents:\n  -\u00a0name: a\n":                             ":2: " + noBreak,
		"pipelines:\n  p:\n    \u200bsize: 3\n":                   ":3: the line has an invisible character (U+200B)",
		agent + "    prompt: |\n      a\n      \tb:\u00a0c\nx: 1": `unknown key "x"`,
		agent + "    prompt: \"a:\u00a0b\" #\u00a0c\nx: 1":        `unknown key "x"`,
		agent + "    prompt: 10\u00a0km\n":                        "",
	} {
		path := filepath.Join(t.TempDir(), "gavel.yaml")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := config.Load(path, aggregate.New(builtin.Policies()...))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
