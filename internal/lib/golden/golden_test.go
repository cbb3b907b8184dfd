package golden_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gavel/gavel/internal/lib/golden"
)

type witness struct {
	testing.TB
	failed bool
}

func (w *witness) Errorf(string, ...any) { w.failed = true }

func TestPromisesMayGrowButNotShrink(t *testing.T) {
	for _, c := range []struct {
		update   string
		features []string
		fails    bool
	}{
		{"", []string{"b", "a"}, false},
		{"", []string{"a", "b", "c"}, true},
		{"1", []string{"a", "b", "c"}, false},
		{"", []string{"a"}, true},
		{"1", []string{"a", "c"}, true},
	} {
		t.Setenv("UPDATE", c.update)
		path, w := filepath.Join(t.TempDir(), "promises.txt"), &witness{TB: t}
		if err := os.WriteFile(path, []byte("a\nb\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if golden.Promises(w, path, c.features); w.failed != c.fails {
			t.Errorf("%+v: failed is %t", c, w.failed)
		}
	}
}
