package report_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/report"
)

// update writes the golden files in place of comparing with them.
var update = os.Getenv("UPDATE") != ""

// decide runs a review file in testdata through the real core.
func decide(t testing.TB, name string) *brokerless.Result {
	t.Helper()
	driver := brokerless.Driver{Engine: aggregate.New(builtin.Policies()...), Now: time.Unix(1_800_000_000, 0)}
	for review, err := range (importer.Options{}).Reviews(filepath.Join("testdata", name+".json")) {
		if err != nil {
			t.Fatal(err)
		}
		result, err := driver.Decide(review)
		if err != nil {
			t.Fatal(err)
		}
		// The digest follows the bytes of the log, which are no business of a report.
		result.Decision.EvidenceDigest = strings.Repeat("0a", 32)
		return result
	}
	t.Fatal("no review in", name)
	return nil
}

var reviews = []string{
	"panel-approved", "panel-revised", "panel-rejected", "panel-undecided", "triage", "synthesis", "arbitration", "vote", "vote-median", "code-review",
}

func render(t testing.TB, result *brokerless.Result, o report.Options) string {
	t.Helper()
	var out strings.Builder
	err := report.Write(&out, result.Decision, o)
	if result.Closed != nil && o.Format != report.FormatSARIF {
		out.WriteString("\n")
		err = errors.Join(err, report.WriteClosed(&out, result.Closed, o))
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", "golden", name)
	if update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs (%v); if that is meant, run it with UPDATE=1. Got:\n%s", path, err, got)
	}
}

func TestGolden(t *testing.T) {
	var summaries strings.Builder
	for _, name := range reviews {
		result := decide(t, name)
		golden(t, name+".txt", render(t, result, report.Options{Width: 80}))
		golden(t, name+".md", render(t, result, report.Options{Format: report.FormatMarkdown}))
		summaries.WriteString(report.Summary(result.Decision) + "\n")
	}
	golden(t, "summaries.txt", summaries.String())
	golden(t, "panel-revised.sarif", render(t, decide(t, "panel-revised"), report.Options{Format: report.FormatSARIF}))
	golden(t, "final-report.json", render(t, decide(t, "synthesis"), report.Options{Format: report.FormatFinalReport}))
	golden(t, "arbitration-report.json", render(t, decide(t, "arbitration"), report.Options{Format: report.FormatArbitrationReport}))
}

func TestNativeFormatsRefuseWhatTheyCannotSay(t *testing.T) {
	var out strings.Builder
	d := decide(t, "synthesis").Decision
	if err := report.Write(&out, d, report.Options{Format: report.FormatArbitrationReport}); err == nil || !strings.Contains(err.Error(), "for the arbitration policy") {
		t.Errorf("another policy's format: %v", err)
	}
	d.Outcome, d.Gate = events.OutcomeNoDecision, events.GateNone
	if err := report.Write(&out, d, report.Options{Format: report.FormatFinalReport}); !errors.Is(err, report.ErrUndecided) {
		t.Errorf("an undecided review: %v", err)
	}
	if err := report.Write(&out, d, report.Options{Format: "pdf"}); err == nil || !strings.Contains(err.Error(), "sarif") || out.Len() > 0 {
		t.Errorf("an unknown format: %v, with %q written", err, out.String())
	}
}
