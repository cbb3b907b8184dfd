package blob_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/publish/blob"
	"github.com/gavel/gavel/internal/publish/publishtest"
)

// archive delivers to a folder, and returns every file under that folder's parent.
func archive(t *testing.T, messages ...publish.Message) map[string]string {
	t.Helper()
	parent := t.TempDir()
	d, err := blob.New(config.Blob{URL: "file://" + filepath.ToSlash(parent) + "/my%20archive"})
	if err == nil {
		err = d.Deliver(t.Context(), messages)
	}
	if err == nil {
		err = d.Test(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return publishtest.Files(t, parent)
}

func TestEachEventIsKeptAsItsData(t *testing.T) {
	messages := publishtest.Sample(t, "triage", "")
	files := archive(t, messages...)
	kept := map[string]string{}
	for name, body := range files {
		if kept[body] = name; strings.HasSuffix(name, ".decision.md") && !strings.Contains(body, "Close the file on every path") {
			t.Errorf("%s is not the report:\n%s", name, body)
		}
	}
	for _, message := range messages {
		if name := kept[string(message.Event.Data)+"\n"]; !strings.HasPrefix(name, "my archive/follow-ups/pr-88-") || !strings.HasSuffix(name, "."+string(message.Topic)+".json") {
			t.Errorf("%s is kept as %q", message.Event.ID, name)
		}
	}
	if len(files) != len(messages)+1 {
		t.Errorf("%d events left %d files; want one each and the Markdown", len(messages), len(files))
	}
}

var safeKey = regexp.MustCompile(`^my archive/con_/[a-z0-9_][a-z0-9_-]{0,80}-[0-9a-f]{32}\.decision\.(json|md)$`)

func FuzzReviewIDCannotSteerTheKey(f *testing.F) {
	for _, id := range []string{"../../x", "/x", `C:\x`, ".", "-rf", "a\x00b", strings.Repeat("long/", 200)} {
		f.Add(id)
	}
	sample := publishtest.Decision(f, "CON", "r")
	f.Fuzz(func(t *testing.T, id string) {
		message := sample
		message.Event.Subject = id
		files := archive(t, message)
		for name := range files {
			if !safeKey.MatchString(name) {
				t.Errorf("%q is kept as %q", id, name)
			}
		}
		if len(files) != 2 {
			t.Errorf("%q left %d files", id, len(files))
		}
	})
}
