package setup

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// repositoryWith returns a new folder that has this configuration.
func repositoryWith(t *testing.T, text string) (root string) {
	root = t.TempDir()
	must(t, os.WriteFile(filepath.Join(root, FileName), []byte(text), 0o600))
	return root
}

func useNewHome(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
}

func TestAPermissionIsForOneTextInOneFolder(t *testing.T) {
	useNewHome(t)
	const text = "agents: []\n"
	allowed := repositoryWith(t, text)
	path := filepath.Join(allowed, FileName)
	refused := func(what, root string) {
		t.Helper()
		if _, got, err := Find(root); got != "" || err == nil || errors.Is(err, ErrNone) {
			t.Errorf("%s gave %q, %v", what, got, err)
		}
	}
	refused("a new file", allowed)
	must(t, Allow(path, text))
	if _, got, err := Find(allowed); got != text || err != nil {
		t.Errorf("an allowed file gave %q, %v", got, err)
	}
	refused("a copy in another folder", repositoryWith(t, text))
	linked := t.TempDir()
	must(t, os.Symlink(path, filepath.Join(linked, FileName)))
	refused("a link from another folder", linked)
	must(t, os.WriteFile(path, []byte(text+"# edited\n"), 0o600))
	refused("an edited file", allowed)
}

func TestOutsideARepositoryTheWorkingDirectoryIsNotRead(t *testing.T) {
	useNewHome(t)
	t.Chdir(repositoryWith(t, "agents: []\n"))
	if _, _, err := Find(""); !errors.Is(err, ErrNone) {
		t.Errorf("got %v", err)
	}
}

func TestWritingChangesNothingOutsideTheRepository(t *testing.T) {
	outside := repositoryWith(t, "mine")
	root := t.TempDir()
	must(t, os.Symlink(filepath.Join(outside, FileName), filepath.Join(root, FileName)))
	must(t, os.Symlink(outside, filepath.Join(root, ".github")))
	o := Options{Force: true, Note: func(string) {}}
	must(t, o.write(root, []file{{FileName, "new"}}))
	if o.write(root, []file{{WorkflowName, "new"}}) == nil {
		t.Error("the workflow was written through a link")
	}
	entries, err := os.ReadDir(outside)
	must(t, err)
	text, err := os.ReadFile(filepath.Join(outside, FileName))
	if len(entries) != 1 || string(text) != "mine" {
		t.Errorf("the other folder has %v, and its file %q, %v", entries, text, err)
	}
}

func TestWithoutForceNoFileIsWrittenIfOneExists(t *testing.T) {
	root := repositoryWith(t, "mine")
	err := Options{Note: func(string) {}}.write(root, []file{{WorkflowName, "new"}, {FileName, "new"}})
	if entries, _ := os.ReadDir(root); err == nil || len(entries) != 1 {
		t.Errorf("got %v, and the files %v", err, entries)
	}
}
