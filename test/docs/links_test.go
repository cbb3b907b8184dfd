// Package docs_test checks the manual's links and its index.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
)

var (
	repo      = os.DirFS("../..")
	fenced    = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan  = regexp.MustCompile("`[^`\n]*`")
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/README.md"} {
		pages, _ := fs.Glob(repo, pattern)
		if len(pages) == 0 {
			t.Errorf("no page matches %s", pattern)
		}
		for _, page := range pages {
			for _, m := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, page), ""), -1) {
				if !strings.Contains(m[1], "://") && !exists(t, page, m[1]) {
					t.Errorf("%s links to %s, which is not there", page, m[1])
				}
			}
		}
	}
}

// exists names a heading's anchor as GitHub does.
func exists(t *testing.T, page, target string) bool {
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if _, err := fs.Stat(repo, page); err != nil || anchor == "" {
		return err == nil
	}
	for _, m := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		if strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

// prose returns a page without its code blocks.
func prose(t *testing.T, page string) string {
	text, err := fs.ReadFile(repo, page)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(text), "")
}
