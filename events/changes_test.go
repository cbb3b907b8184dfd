package events_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

func TestLocate(t *testing.T) {
	const (
		outside = "(not changed)"
		nowhere = "(no place)"
	)
	index := (&events.Changes{Root: `C:\ci\repo`, Unchanged: []string{"main.go"}, Files: []events.ChangedFile{
		{Path: "shop/cart.go"}, {Path: "README.md"}, {Path: "cmd/main.go"}, {Path: "docs/a b, ü.md"}, {Path: "b/real.go"},
		{Path: "new/name.go", OldPath: "old/title.go"}, {Path: "web/index.js"}, {Path: "app/index.js"},
	}}).Index()
	for want, paths := range map[string][]string{
		"shop/cart.go": {
			"shop/cart.go", "./shop/cart.go", " shop//cart.go ", `shop\cart.go`, `.\Shop\Cart.go`, "a/shop/cart.go", "b/shop/cart.go", "cart.go", "repo/shop/cart.go",
			"/home/me/src/shop/cart.go", "/shop/cart.go", "../shop/cart.go", "file:///src/shop/cart.go", "file:shop/cart.go", "FILE://host/src/shop/cart.go",
			`c:\ci\repo\shop\cart.go`, "file:///C:/ci/repo/shop/cart.go", `D:\work\shop\cart.go`, `\\host\share\shop\cart.go`,
			"shop/cart.go:12", "shop/cart.go:12:5", "shop/cart.go#L3-L9", "`shop/cart.go`", "shop/cart.go (12)",
		},
		"docs/a b, ü.md":            {"docs/a b, ü.md", "file:///x/docs/a%20b,%20%C3%BC.md", "docs/a%20b,%20%C3%BC.md"},
		"b/real.go":                 {"b/real.go", "b/b/real.go"},
		"new/name.go":               {"new/name.go", "old/title.go"},
		"web/index.js app/index.js": {"index.js"},
		outside:                     {"docs/README.md", "vendor/shop/cart.go", "workshop/cart.go", "art.go", "main.go", `C:\ci\repo\docs\README.md`, "/src/shop/old.go", "Makefile"},
		nowhere:                     {"", ".", "N/A", "<stdin>", "shop", "shop/", "shop/*.go", "a.go, b.go", "https://example.com/login", "multiple files"},
	} {
		for _, path := range paths {
			files, isPlace := index.Locate(path)
			var names []string
			for _, file := range files {
				names = append(names, file.Path)
			}
			got := strings.Join(names, " ")
			if !isPlace {
				got = nowhere
			} else if got == "" {
				got = outside
			}
			if got != want {
				t.Errorf("%q is %s, want %s", path, got, want)
			}
		}
	}
}

func TestChangesThatWouldHideFindingsAreRefused(t *testing.T) {
	for changes, want := range map[string]string{
		`{}`:                 "has no files",
		`{"files":[]}`:       "has no files",
		`"diff --git a b"`:   "must be an object",
		`{"files":[{}]}`:     "has no path",
		`{"files":["a.go"]}`: "must be an object",
		`{"files":[{"path":"a.go","hunks":[{"start":9,"end":3}]}]}`:   "from 9 to 3",
		`{"files":[{"path":"a.go","hunks":[{"start":9,"lines":3}]}]}`: "from 9 to 0",
	} {
		if err := json.Unmarshal([]byte(`{"changes":`+changes+`}`), new(events.Opened)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", changes, err, want)
		}
	}
}
