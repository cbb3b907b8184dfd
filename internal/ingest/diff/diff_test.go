package diff

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

const edit = `diff --git a/shop/cart.go b/shop/cart.go
index 1111111..2222222 100644
--- a/shop/cart.go
+++ b/shop/cart.go
@@ -4,5 +4,6 @@ package shop
 one
--- two
+++ three
+four
 five
 six
 
`

const editGist = "shop/cart.go 4-9 +5-6"

func gist(files []events.ChangedFile) string {
	var parts []string
	for _, f := range files {
		parts = append(parts, f.Path)
		if f.OldPath != "" {
			parts = append(parts, "from "+f.OldPath)
		}
		if f.Whole {
			parts = append(parts, "whole")
		}
		for _, h := range f.Hunks {
			parts = append(parts, fmt.Sprintf("%d-%d", h.Start, h.End))
			for _, added := range h.Added {
				parts = append(parts, fmt.Sprintf("+%d-%d", added.Start, added.End))
			}
		}
	}
	return strings.Join(parts, " ")
}

const oneLine = "@@ -1 +1 @@\n-a\n+b\n"

var samples = map[string]struct{ text, want string }{
	"git":             {edit, editGist},
	"CRLF":            {strings.ReplaceAll(edit, "\n", "\r\n"), editGist},
	"CR":              {strings.ReplaceAll(edit, "\n", "\r"), editGist},
	"trimmed":         {strings.TrimSpace(edit), editGist},
	"colors":          {"\x1b[1m" + strings.ReplaceAll(edit, "\n", "\x1b[m\n"), editGist},
	"no prefixes":     {strings.NewReplacer("a/", "", "b/", "").Replace(edit), editGist},
	"other prefixes":  {strings.NewReplacer("a/", "i/", "b/", "w/").Replace(edit), editGist},
	"a mail":          {"From 1 Mon\nSubject: x\n\n---\n shop/cart.go | 3 ++-\n\n" + edit + "-- \n2.50.0\n", editGist},
	"Latin-1 content": {strings.Replace(edit, "four", "f\xfcr\rx", 1), editGist},
	"a series":        {edit + edit, "shop/cart.go whole"},
	"plain":           {"--- a/x/y.go\n+++ b/x/y.go\n" + oneLine, "x/y.go 1-1 +1-1"},
	"plain and new":   {"--- /dev/null\n+++ b/x/y.go\n@@ -0,0 +1 @@\n+b\n", "x/y.go 1-1 +1-1"},
	"two trees":       {"diff -ruN /t/old/x/y.go /t/new/x/y.go\n--- /t/old/x/y.go\t2020-01-01\n+++ /t/new/x/y.go\t2020-01-02\n" + oneLine, "x/y.go 1-1 +1-1"},
	"a backup":        {"--- b/y.go.orig\n+++ b/y.go\n" + oneLine, "b/y.go 1-1 +1-1"},
	"quoted":          {`diff --git "a/d/\303\274 x.go" "b/d/\303\274 x.go"` + "\n" + `--- "a/d/\303\274 x.go"` + "\t\n" + `+++ "b/d/\303\274 x.go"` + "\t\n" + oneLine, "d/ü x.go 1-1 +1-1"},
	"renamed":         {"diff --git a/p/a.go b/p/b.go\nsimilarity index 100%\nrename from p/a.go\nrename to p/b.go\n", "p/b.go from p/a.go"},
	"renamed, bare":   {"diff --git p/a.go p/b.go\nrename from p/a.go\nrename to p/b.go\n--- p/a.go\n+++ p/b.go\n" + oneLine, "p/b.go from p/a.go 1-1 +1-1"},
	"copied":          {"diff --git a/a.go b/b.go\ncopy from a.go\ncopy to b.go\n--- a/a.go\n+++ b/b.go\n" + oneLine, "b.go 1-1 +1-1"},
	"deleted":         {"diff --git a/a.go b/a.go\ndeleted file mode 100644\n--- a/a.go\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "a.go whole"},
	"binary":          {"diff --git a/a.png b/a.png\nindex 1..2 100644\nBinary files a/a.png and b/a.png differ\n", "a.png whole"},
	"a bare removal":  {"--- a/a.go\n+++ b/a.go\n@@ -8 +7,0 @@\n-a\n", "a.go 7-8"},
}

func TestParse(t *testing.T) {
	for name, c := range samples {
		if files, err := Parse(c.text); err != nil || gist(files) != c.want {
			t.Errorf("%s: got %q and %v, want %q", name, gist(files), err, c.want)
		}
	}
	if files, _ := Parse(edit); files[0].Hunks[0].Code != "one\n++ three\nfour\nfive\nsix\n\n" {
		t.Errorf("the code is %q", files[0].Hunks[0].Code)
	}
}

func TestParseRefusesWhatWouldHideAChange(t *testing.T) {
	if _, err := Parse(" \r\n"); !errors.Is(err, ErrEmpty) {
		t.Errorf("got %v, want ErrEmpty", err)
	}
	for text, want := range map[string]string{
		"fatal: bad revision 'main'\n":           "not a unified diff",
		" shop/cart.go | 3 ++-\n":                "not a unified diff",
		strings.Split(edit, "+four")[0]:          "cut short",
		strings.Split(edit, "@@")[0]:             "cut short",
		oneLine:                                  "damaged",
		edit + "diff --cc x.go\n":                "combined diff",
		edit + "Only in new/shop: discount.go\n": "diff -ruN",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want an error with %q", text, err, want)
		}
	}
}

func TestFitNeverNarrowsTheScope(t *testing.T) {
	for room, want := range map[int]string{1000: editGist + " with code", 110: editGist, 60: "shop/cart.go whole", 20: "error"} {
		files, _ := Parse(edit)
		_, err := Fit(&events.Changes{Files: files}, room)
		got := gist(files)
		if err != nil {
			got = "error"
		} else if !files[0].Whole && files[0].Hunks[0].Code != "" {
			got += " with code"
		}
		if got != want {
			t.Errorf("in %d bytes: got %q, want %q", room, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range samples {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files, err := Parse(text)
		if err != nil {
			return
		}
		data, err := events.Opened{Changes: &events.Changes{Files: files}}.MarshalJSON()
		if err == nil {
			err = new(events.Opened).UnmarshalJSON(data)
		}
		if err != nil {
			t.Errorf("the changes cannot be sent: %v", err)
		}
	})
}
