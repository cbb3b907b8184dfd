package atomicfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gavel/gavel/internal/lib/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteKeepsLinkAndPermissions(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	must(t, os.WriteFile(file, []byte("old"), 0o600))
	must(t, os.Symlink("file", link))
	must(t, atomicfile.Write(link, []byte("new")))
	data, _ := os.ReadFile(file)
	info, _ := os.Stat(file)
	entries, _ := os.ReadDir(folder)
	if string(data) != "new" || info.Mode().Perm() != 0o600 || len(entries) != 2 {
		t.Errorf("got %q with the mode %v, and %d files", data, info.Mode(), len(entries))
	}
}

func TestFailuresChangeNothing(t *testing.T) {
	folder := t.TempDir()
	file, refused := filepath.Join(folder, "file"), errors.New("no")
	must(t, os.WriteFile(file, []byte("old"), 0o600))
	must(t, os.Mkdir(filepath.Join(folder, "folder"), 0o700))
	if err := atomicfile.Update(file, func([]byte) ([]byte, error) { return []byte("new"), refused }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	if atomicfile.Write(filepath.Join(folder, "folder"), nil) == nil {
		t.Error("a folder was replaced")
	}
	data, _ := os.ReadFile(file)
	if entries, _ := os.ReadDir(folder); string(data) != "old" || len(entries) != 2 {
		t.Errorf("got %q, and %d files", data, len(entries))
	}
}

func TestNoUpdateIsLost(t *testing.T) {
	const writers = 20
	file := filepath.Join(t.TempDir(), "file")
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			if err := atomicfile.Update(file, func(old []byte) ([]byte, error) { return append(old, 'x'), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	if data, _ := os.ReadFile(file); len(data) != writers {
		t.Errorf("got %q", data)
	}
}
