package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/report"
)

func wantNone(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%s", word, text)
		}
	}
}

func TestTextCountsWhatIsNotReportedUntilAskedForAll(t *testing.T) {
	result := decide(t, "code-review")
	short, full := render(t, result, report.Options{Width: 120}), render(t, result, report.Options{Width: 120, Full: true})
	brief := report.Brief(result.Decision).Terminal(500, false)
	for _, p := range result.Decision.Findings {
		title := strings.ReplaceAll(p.Title, "`", "")
		wantAll(t, full, title)
		if p.Standing == events.StandingReported {
			wantAll(t, short, title, p.ID)
			wantAll(t, brief, p.Title)
		} else {
			wantAll(t, full, p.Why)
			wantNone(t, short+brief, title)
		}
	}
	wantAll(t, short, "--full")
	wantAll(t, brief, "2 unconfirmed, 1 ignored, 2 out of scope")
	wantNone(t, strings.ToLower(full+brief), "--full", "proposal", "implement", "redesign", "resubmit")
}

func TestAScannerIsNotSaidToBlockAChangeThatPasses(t *testing.T) {
	result := decide(t, "code-review")
	result.Decision.Judges = []events.Judge{{Judge: "lint", Status: events.Counted, Verdict: "block"}}
	result.Decision.Findings = []events.Point{{
		Title: "Old", Standing: events.StandingOutOfScope, Judges: []string{"lint"}, Sources: []events.Source{{Judge: "lint", Tool: "lint"}},
	}}
	wantAll(t, render(t, result, report.Options{Format: report.FormatMarkdown}), "| lint | 1 | 0 | findings only |")
}

func TestEveryPlaceOfACodeReviewIsLinked(t *testing.T) {
	result := decide(t, "code-review")
	text := render(t, result, report.Options{Format: report.FormatMarkdown, Link: func(path string, line, endLine int) string {
		return fmt.Sprintf("https://host.test/%s#%d-%d", path, line, endLine)
	}})
	wantAll(t, text, "[`shop/orders.py:42-43`](https://host.test/shop/orders.py#42-43)", "[`shop/legacy.py:7`](https://host.test/shop/legacy.py#7-0)")
	wantNone(t, text, " `shop/")
}

func TestFoldedFindingsDoNotCrowdOutReportedOnes(t *testing.T) {
	d := decide(t, "code-review").Decision
	long := strings.TrimSpace(strings.Repeat("An explanation. ", 90))
	d.Findings[0].Sources[0].Detail = long
	for i := range 500 {
		d.Findings = append(d.Findings, events.Point{Title: long, Standing: events.StandingIgnored, Why: fmt.Sprint("Reason ", i)})
		d.Findings = append(d.Findings, events.Point{Title: long, Standing: events.StandingOutOfScope})
	}
	text := report.Markdown(d)
	wantAll(t, text, long, "501 ignored", "502 out of scope", "more.", "Shortened to fit")
	if len(text) > report.MaxMarkdown {
		t.Errorf("it has %d bytes", len(text))
	}
}

func TestACodeReviewThatWasCutKeepsItsCounts(t *testing.T) {
	result := decide(t, "code-review")
	whole := report.Summary(result.Decision)
	result.Decision.Findings = result.Decision.Findings[:1]
	result.Decision.Truncated = true
	wantAll(t, render(t, result, markdown), "Not Blocking (2)", "2 out of scope", "and 2 more, cut to fit")
	if cut := report.Summary(result.Decision); cut != whole {
		t.Errorf("got %q, want %q", cut, whole)
	}
}

func TestARevisionComparesOnlyReportedFindings(t *testing.T) {
	result := decide(t, "code-review")
	d := result.Decision
	for i := range d.Findings {
		d.Findings[i].Change = events.ChangeNew
	}
	d.Resolved = []events.Point{{Title: "A leak", Standing: events.StandingReported}, {Title: "A guess", Standing: events.StandingUnconfirmed}}
	text := render(t, result, markdown)
	wantAll(t, text, "1 gone, 0 persisting, 3 new", "Gone: A leak")
	wantNone(t, text, "A guess")
}
