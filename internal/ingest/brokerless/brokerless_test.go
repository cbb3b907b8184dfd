package brokerless_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/brokerless"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// decide returns a line for each result or error.
func decide(config aggregate.Pipeline, input string) (lines []string) {
	driver := brokerless.Driver{Engine: aggregate.New(builtin.Policies()...), Config: config}
	for result, err := range driver.DecideAll(importer.Options{Stdin: strings.NewReader(input)}.Reviews(importer.Stdin)) {
		if err != nil {
			lines = append(lines, err.Error())
			continue
		}
		d := result.Decision
		line := fmt.Sprintf("%s %s by %s, %d missing, %d late", d.Review, d.Outcome, d.Trigger, d.Missing, len(result.Late))
		if result.Closed != nil {
			line += ", closed " + result.Closed.Items[0].Status
		}
		lines = append(lines, line)
	}
	return lines
}

// approvals is a review file with one approval from each letter.
func approvals(id, settings, judges string) string {
	var verdicts []string
	for _, judge := range judges {
		verdicts = append(verdicts, fmt.Sprintf(`{"judge": "%c", "verdict": "approve"}`, judge))
	}
	return fmt.Sprintf(`{"review": %q, %s "verdicts": [%s]}`+"\n", id, settings, strings.Join(verdicts, ","))
}

func TestDecide(t *testing.T) {
	locked := aggregate.Pipeline{Locked: true}
	const split = `{"review": "r", "policy": "triage", "size": 3, "items": [{"id": "S1", "title": "T"}], "verdicts": [{"judge": "a", "items": {"S1": {"vote": "yes"}}},` +
		`{"judge": "b", "items": {"S1": {"vote": "no"}}}, {"judge": "c", "items": {"S1": {"vote": "no"}}}], "answers": [{"by": "me", "items": {"S1": {"choice": "skip"}}}]}`
	for name, c := range map[string]struct {
		config      aggregate.Pipeline
		input, want string
	}{
		"the end is the deadline": {input: approvals("r", "", "abc"), want: "r approved by timeout, 2 missing, 0 late"},
		"more judges than seats":  {input: approvals("r", "", "abcdefA"), want: "r approved by all, 0 missing, 0 late"},
		"late":                    {input: approvals("r", `"size": 3, "close": "quorum",`, "abc"), want: "r approved by quorum, 1 missing, 1 late"},
		"no seat":                 {input: approvals("r", `"judges": ["a", "b"],`, "axb"), want: `standard input:1: verdicts[1]: review "r": `},
		"bad setting":             {input: approvals("r", `"policy": "jury",`, "a"), want: "jury"},
		"the pipeline's seats":    {aggregate.Pipeline{Settings: events.Settings{Size: 2}}, approvals("r", "", "ab"), "r approved by all, 0 missing"},
		"locked":                  {locked, approvals("r", `"quorum": 1,`, "a"), "this pipeline is locked"},
		"locked, nothing stated":  {locked, approvals("r", "", "abcdef"), "r approved by all, 0 missing"},
		"answers":                 {input: split, want: "r routed by all, 0 missing, 0 late, closed skipped"},
		"votes with no manifest":  {input: `{"judge": "a", "items": {"S1": {"vote": "yes"}}}`, want: "add the manifest"},
		"only an earlier result":  {input: `{"final_verdict": "approved", "stage_reports": {}}`, want: "holds no review"},
	} {
		if got := decide(c.config, c.input); len(got) != 1 || !strings.Contains(got[0], c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestResultsKeepTheReviewsOrder(t *testing.T) {
	const count = 256
	var input strings.Builder
	for i := range count {
		input.WriteString(approvals(fmt.Sprintf("q%d.", i), []string{"", `"judges": ["nobody"],`}[i%2], "a"))
	}
	got := decide(aggregate.Pipeline{}, input.String())
	for i, line := range got {
		if len(got) != count || !strings.Contains(line, fmt.Sprintf("q%d.", i)) {
			t.Fatalf("line %d of %d is %q", i, len(got), line)
		}
	}
}

func BenchmarkDecideAll(b *testing.B) {
	for _, count := range []int{5_000, 50_000} {
		var lines, table strings.Builder
		table.WriteString("item,judge,vote\n")
		for i := range count {
			lines.WriteString(approvals(fmt.Sprint(i), `"size": 3,`, "abc"))
			fmt.Fprintf(&table, "%d,a,yes\n%[1]d,b,yes\n%[1]d,c,no\n", i)
		}
		for name, input := range map[string]string{"lines": lines.String(), "table": table.String()} {
			b.Run(fmt.Sprint(name, count), func(b *testing.B) {
				for b.Loop() {
					decide(aggregate.Pipeline{}, input)
				}
				b.ReportMetric(float64(count*b.N)/b.Elapsed().Seconds(), "reviews/s")
			})
		}
	}
}

func TestAScanBesideAPanelsJudge(t *testing.T) {
	const input = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [{"message": {"text": "Unused import"}}]}]}
{"judge": "security", "verdict": "reject"}`
	if got := decide(aggregate.Pipeline{}, input); len(got) != 1 || !strings.HasSuffix(got[0], "add --policy panel") {
		t.Errorf("with no policy stated: got %q", got)
	}
	panel := aggregate.Pipeline{Settings: events.Settings{Policy: "panel", Size: 2}}
	if got := decide(panel, input); len(got) != 1 || !strings.Contains(got[0], "needs_revision by all, 0 missing") {
		t.Errorf("as a panel: got %q", got)
	}
}
