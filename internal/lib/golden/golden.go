// Package golden checks generated files and recorded promises against the code. UPDATE=1 rewrites them.
package golden

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// File fails the test unless the file holds exactly this text.
func File(t testing.TB, path, text string) {
	t.Helper()
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(have), "\r\n", "\n") != text {
		t.Errorf("%s is stale (%v); run this test with UPDATE=1, and read the diff", path, err)
	}
}

// Promises checks a file, with one feature on each line, against the features that exist now.
// A new feature must be recorded. One that has gone is an incompatible change, which UPDATE=1 does not excuse.
func Promises(t testing.TB, path string, features []string) {
	t.Helper()
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	features = slices.Compact(slices.Sorted(slices.Values(features)))
	broken := false
	for line := range strings.Lines(string(recorded)) {
		if _, kept := slices.BinarySearch(features, strings.TrimSpace(line)); !kept {
			broken = true
			t.Errorf("incompatible change: %s promises %s", path, strings.TrimSpace(line))
		}
	}
	if !broken {
		File(t, path, strings.Join(features, "\n")+"\n")
	}
}
