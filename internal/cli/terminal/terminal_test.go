package terminal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/terminal"
	"github.com/gavel/gavel/internal/ingest/batch"
	"github.com/gavel/gavel/internal/publish"
	doc "github.com/gavel/gavel/internal/report/document"
)

var start = time.Unix(1_800_000_000, 0)

// shows checks that a page has the texts in this order, whatever its wrapping and padding. It returns the page's words.
func shows(t *testing.T, page doc.Document, texts ...string) string {
	t.Helper()
	words := strings.Join(strings.Fields(page.Terminal(200, false)), " ")
	rest := words
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", text, page.Terminal(120, false))
		}
		rest = after
	}
	return words
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{
		-time.Second: "0ms", 999 * time.Millisecond: "999ms", 1290 * time.Millisecond: "1.2s", time.Minute: "1m",
		time.Hour - time.Millisecond: "59m59s", 125 * time.Minute: "2h5m", 49*time.Hour + time.Minute: "2d1h",
	} {
		if got := terminal.Span(d); got != want {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
}

func TestAPassRateUnderTheBarNeverReadsAsTheBar(t *testing.T) {
	b := &events.Batch{Reviews: 100_000, Gates: map[events.Gate]int{events.GatePass: 94_999, events.GateFail: 5001}}
	shows(t, terminal.BatchResult(batch.Judge(b, 0.95)), "FAIL · 94.99% of 100000 reviews passed, and the bar is 95%")
	b = &events.Batch{Reviews: 100, Gates: map[events.Gate]int{events.GatePass: 29, events.GateFail: 71}}
	shows(t, terminal.BatchResult(batch.Judge(b, 0.29)), "PASS · 29% of")
}

func TestABatchResultSaysWhatIsMissingAndWhatChanged(t *testing.T) {
	result := batch.Judge(&events.Batch{
		Title: "Nightly", Expected: 40, Reviews: 30, Degraded: 2, Gates: map[events.Gate]int{events.GatePass: 29, events.GateNone: 1},
		Outcomes: map[string]int{"no_decision": 1, "passed": 29},
	}, 0.9)
	result.Baseline = &batch.Comparison{Batch: "monday", PassRate: 0.75, Same: 3, Added: 4}
	for i := range 23 {
		result.Baseline.Worse = append(result.Baseline.Worse, batch.Change{Item: fmt.Sprint("item-", i), Was: events.GatePass, Now: events.GateFail})
	}
	shows(t, terminal.BatchResult(result), "Batch: Nightly", "NO DECISION", "10 of the expected reviews never came", "2 of the decisions lack a vote",
		"29 pass, 0 fail, 1 none", "29 passed, 1 no decision", "Since monday", "(-2.50 points now). 23 worse", "4 items are new", "item-19 pass fail 3 more")
}

func TestBatchesSayHowTheyEnded(t *testing.T) {
	batches := []*events.Batch{
		{Batch: "a", Expected: 5, Decided: 2, OpenedAt: start, Deadline: start.Add(time.Hour)},
		{Batch: "b", Reviews: 3, Decided: 3, OpenedAt: start.Add(-time.Hour), Trigger: events.TriggerTimeout},
	}
	shows(t, terminal.Batches(batches, start), "a 2 of 5 decided, due in 1h", "just now", "b 3 of 3 decided, ended by its deadline", "1h ago")
	shows(t, terminal.Batch(batches[0], start.Add(2*time.Hour)), "overdue by 1h")
}

func TestAPublisherInTroubleGetsARemedy(t *testing.T) {
	failing := publish.Health{LastError: "refused\x1b[2J", FailingSince: start.Add(-time.Minute), DeliveredAt: start.Add(-time.Hour)}
	shows(t, terminal.Publishers([]publish.Status{
		{Name: "chat", Kind: "slack", State: publish.StateFailing, Lag: 7, Parked: 1, Health: failing},
		{Name: "old", Kind: "sql", State: publish.StateStopped},
	}, start), "7 1 1h ago", "never", "chat began to fail 1m ago, and keeps trying: refused chat", "gavel publishers parked chat", "gavel publishers remove old")
	shows(t, terminal.Parked([]publish.Parked{
		{Review: "r1", Reason: "too large", ParkedAt: start.Add(-time.Minute)}, {Review: "r2", Retrying: true},
	}, start), "r1", "parked 1m ago too large", "r2", "waiting to be retried")
}

func TestAProgressBarStaysOutOfAFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	bar := terminal.NewProgress(file)
	bar.Show(1, 2, "sending")
	bar.Clear()
	if written, err := os.ReadFile(file.Name()); err != nil || len(written) > 0 {
		t.Errorf("got %q, %v", written, err)
	}
}
