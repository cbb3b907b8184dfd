package document_test

import (
	"testing"

	doc "github.com/gavel/gavel/internal/report/document"
)

func TestALinkCannotBeEndedEarly(t *testing.T) {
	page := doc.New(nil, doc.Bullets(doc.Entry(doc.Join(doc.Text("See "), doc.Code("a].go:3").At("a].go", 3, 0)))))
	for url, want := range map[string]string{
		"https://host.test/a.go#L3-L4":     "- See [`a].go:3`](https://host.test/a.go#L3-L4)\n",
		"https://host.test/a) <b>\n\\é%20": "- See [`a].go:3`](https://host.test/a%29%20%3Cb%3E%0A%5C%C3%A9%20)\n",
		"javascript:alert(1)":              "- See `a].go:3`\n",
		"":                                 "- See `a].go:3`\n",
	} {
		linked := page.Linked(func(path string, line, _ int) string {
			if path != "a].go" || line != 3 {
				t.Errorf("asked for %s:%d", path, line)
			}
			return url
		})
		if got := linked.Markdown(); got != want {
			t.Errorf("%q: got %q, want %q", url, got, want)
		}
		if linked.Terminal(80, true) != page.Terminal(80, true) || page.Markdown() != "- See `a].go:3`\n" {
			t.Errorf("%q changed the text, or the original", url)
		}
	}
}
