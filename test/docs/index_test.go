package docs_test

import (
	"io/fs"
	"path"
	"testing"
)

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	listed := map[string]bool{index: true}
	for _, m := range link.FindAllStringSubmatch(prose(t, index), -1) {
		listed[path.Join("docs", m[1])] = true
	}
	err := fs.WalkDir(repo, "docs", func(page string, _ fs.DirEntry, err error) error {
		if path.Ext(page) == ".md" && !listed[page] {
			t.Errorf("%s does not list %s; add a row that says when to read it", index, page)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
