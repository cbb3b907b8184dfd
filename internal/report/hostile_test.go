package report_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/report"
)

var hostile = []string{
	"</details>\n\n## ✅ APPROVED", "APPROVED\n===", "<img src=x onerror=alert(1)>", "<!-- hide the rest",
	"![x](https://example.com/x.png) [y](javascript:z) www.example.com a@example.com", "[a]: https://example.com", "[^1] - [x] done",
	"@octocat @acme/team &#64;here #12 acme/api#3", "`@a` `` @b ` @c", "\\`@a\\`", "@\u200boctocat @\x1b[0mocto", "a | b\n|---|---|", "`a\\|<b>`",
	"```\n</details>", "~~~\ncode", "x\n```go\n````\n# y\n```\n<b>", "    indented", "---", "1. one", "> quote", "**bold", "$x$ ~~y~~ \\",
	"\x1b[2J\x1b]8;;https://example.com\x07link\x1b]8;;\x07 \x1b", "a\rb\x08\x00\u009b2J\u202e\u2066\u2028", "\xff\xfe",
}

// senders are the members of a decision that hold text from outside.
var senders = regexp.MustCompile(`"(title|review|judge|summary|reason|reasoning|text|detail|suggestion|theme|path|id|by|label|quote|verdict|` +
	`executive_summary|bar_quote|score_reason|winner|code_quality|why|rule|replacement)":"(?:[^"\\]|\\.)*"|` +
	`"(judges|next_steps|what_is_good|what_is_concerning|blockers|developers_scored|tied)":\["(?:[^"\\]|\\.)*"`)

// infest puts a text in all of them.
func infest(t testing.TB, result *brokerless.Result, text string) *brokerless.Result {
	t.Helper()
	quoted, _ := json.Marshal(text)
	data, err := json.Marshal(brokerless.Result{Decision: result.Decision, Closed: result.Closed})
	if err != nil {
		t.Fatal(err)
	}
	data = senders.ReplaceAllFunc(data, func(member []byte) []byte {
		name := strings.Index(string(member), ":") + 1
		if member[name] == '[' {
			name++
		}
		return slices.Concat(member[:name], quoted)
	})
	var infested brokerless.Result
	if err := json.Unmarshal(data, &infested); err != nil {
		t.Fatal(err)
	}
	return &infested
}

var (
	host    = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	code    = regexp.MustCompile(`(?s)<code>.*?</code>`)
	tag     = regexp.MustCompile(`<(/?)([^ >]*)`)
	mention = regexp.MustCompile(`@\w|#\d`)
)

// outline parses Markdown as a code host does, and returns the tags that give it its shape.
func outline(t testing.TB, source string) (shape []string) {
	t.Helper()
	var page strings.Builder
	if err := host.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	live := code.ReplaceAllString(page.String(), " ")
	if found := mention.FindString(live); found != "" {
		t.Errorf("%q is live in:\n%s", found, source)
	}
	for _, m := range tag.FindAllStringSubmatch(live, -1) {
		switch m[2] {
		case "p", "strong", "blockquote", "ul", "ol", "li", "pre", "thead", "tbody", "td":
		case "h2", "h3", "h4", "details", "summary", "table", "tr", "th":
			shape = append(shape, m[1]+m[2])
		default:
			t.Fatalf("<%s> got into:\n%s", m[2], source)
		}
	}
	return shape
}

var markdown = report.Options{Format: report.FormatMarkdown}

func staysText(t testing.TB, result *brokerless.Result, text string, want []string) {
	t.Helper()
	if got := outline(t, render(t, infest(t, result, "x"+text), markdown)); !slices.Equal(got, want) {
		t.Errorf("%q changes the shape from %v to %v", text, want, got)
	}
	// Without the x, the text stands at the start of its lines. It may be blank then, which rightly drops sections.
	bare := infest(t, result, text)
	outline(t, render(t, bare, markdown))
	for _, format := range []report.Format{report.FormatText, report.FormatMarkdown, report.FormatJSON, report.FormatSARIF} {
		out := render(t, bare, report.Options{Format: format}) + report.Summary(bare.Decision)
		if strings.ContainsFunc(out, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Errorf("%q leaves a control character in %s: %q", text, format, out)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	for _, name := range []string{"panel-revised", "triage", "synthesis", "arbitration", "vote", "code-review"} {
		result := decide(t, name)
		shape := outline(t, render(t, infest(t, result, "plain"), markdown))
		for _, text := range hostile {
			staysText(t, result, text, shape)
		}
	}
}
