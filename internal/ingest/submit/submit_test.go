package submit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/submit"
	"github.com/gavel/gavel/internal/workflow/inprocess"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

// send submits the input, and returns a line for each report.
func send(t *testing.T, service *inprocess.Service, pipeline, input string) (lines []string) {
	sender := &submit.Sender{
		Client: service.Client, Engine: service.Engine, Pipeline: pipeline, Timeout: time.Minute,
		Lookup: func() submit.Lookup { return service.Reader },
	}
	reviews := importer.Options{Stdin: strings.NewReader(input)}.Reviews(importer.Stdin)
	for r := range submit.Each(t.Context(), reviews, sender.Submit) {
		lines = append(lines, fmt.Sprintf("%s: %s %s%v", r.Review, r.Summary(), r.Warning, r.Err))
	}
	return lines
}

func TestATableCanComeOneJudgeAtATimeAndTwice(t *testing.T) {
	const items = 150
	service := inprocesstest.Start(t, map[string]aggregate.Pipeline{"evals": {Settings: events.Settings{Judges: []string{"a", "b"}}}})
	for _, round := range []struct{ judge, want string }{
		{"a", "opened; accepted from a"}, {"b", "open already; accepted from b"}, {"a", "open already; sent before by a"},
	} {
		table := "item,judge,vote\n"
		for i := range items {
			table += fmt.Sprintf("q%d,%s,yes\n", i, round.judge)
		}
		got := send(t, service, "evals", table)
		for i := range items {
			if len(got) != items || got[i] != fmt.Sprintf("q%d: %s <nil>", i, round.want) {
				t.Fatalf("want %q for each item, got %q", round.want, got)
			}
		}
	}
	if d, err := service.Client.Wait(t.Context(), "evals", "q0"); err != nil || d.Policy != "vote" || d.Tally["yes"] != 2 {
		t.Errorf("got %+v, %v", d, err)
	}
}

func TestAJudgeMayGoBackToAnEarlierVerdict(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	for _, word := range []string{"approve", "reject", "approve"} {
		if got := send(t, service, "p", `{"review": "r", "judge": "a", "verdict": "`+word+`"}`); got[0] != "r: accepted from a <nil>" {
			t.Errorf("%s: got %q", word, got)
		}
	}
}

func TestARefusalHoldsUpNothingElse(t *testing.T) {
	got := send(t, inprocesstest.Start(t, nil), "p", `{"review": "r", "size": 3, "verdicts": [{"judge": "a", "verdict": "maybe"}, {"judge": "b", "verdict": "approve"}]}
oops
{"review": "r", "size": 4, "verdicts": [{"judge": "c", "verdict": "approve"}]}`)
	for i, want := range []string{
		`r: opened; accepted from b standard input:1: verdicts[0]: review "r": refused (invalid)`,
		`standard input:2: this is not a JSON object`,
		`r: accepted from c standard input:3: review "r" was open already`,
	} {
		if len(got) != 3 || !strings.Contains(got[i], want) {
			t.Fatalf("want %q, got %q", want, got)
		}
	}
}

func TestAScanTakesASeatOnAnOpenPanel(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	send(t, service, "p", `{"review": "lint", "judges": ["lint", "b"], "verdicts": [{"judge": "b", "verdict": "approve"}]}`)
	sender := &submit.Sender{
		Client: service.Client, Engine: service.Engine, Pipeline: "p", Timeout: time.Minute,
		Lookup: func() submit.Lookup { return service.Reader },
	}
	const scan = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [{"message": {"text": "Unused import"}}]}]}`
	for review, err := range (importer.Options{Stdin: strings.NewReader(scan)}).Reviews(importer.Stdin) {
		if err != nil {
			t.Fatal(err)
		}
		review.ID = "lint"
		if err := sender.Submit(t.Context(), review).Err; err != nil {
			t.Fatal(err)
		}
	}
	if d, err := service.Client.Wait(t.Context(), "p", "lint"); err != nil || d.Outcome != "approved" || d.Judges[0].Verdict != "approve with concerns" {
		t.Errorf("got %+v, %v", d, err)
	}
}
