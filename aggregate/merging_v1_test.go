package aggregate_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// TestMergingUnderRules1 holds the merger, the fillers, the ids and the dismissals of rules 1 to what the first release
// gave. The golden file is this test's output at commit d7149d3. Never regenerate it: a difference breaks replay.
func TestMergingUnderRules1(t *testing.T) {
	var out strings.Builder
	for seed := range uint64(60) {
		for _, d := range attemptsUnderRules1(seed) {
			text := describePoints(d)
			if seed >= 2 {
				text = fmt.Sprintf("%d findings, %d dismissed, %x\n", len(d.Findings), len(d.Dismissed), sha256.Sum256([]byte(text)))
			}
			fmt.Fprintf(&out, "seed %d, attempt %s: %s", seed, d.Review, text)
		}
	}
	got, want := strings.Split(out.String(), "\n"), strings.Split(string(must(os.ReadFile("testdata/merging_v1.golden"))), "\n")
	for i := range want {
		if i >= len(got) || got[i] != want[i] {
			t.Fatalf("line %d is %q, but was released as %q", i+1, got[min(i, len(got)-1)], want[i])
		}
	}
}

// attemptsUnderRules1 decides three attempts of random findings, and dismisses some findings of each.
func attemptsUnderRules1(seed uint64) (decisions []*events.Decision) {
	rng := rand.New(rand.NewPCG(seed, 1))
	d := newDriver()
	apply := func(entry aggregate.Entry) {
		entry.Sequence = d.position + 1
		entry.Time = epoch
		for _, output := range d.apply(entry).Outputs {
			if decision, ok := output.Data.(*events.Decision); ok {
				decisions = append(decisions, decision)
			}
		}
	}
	send := func(review, sender, kind string, data any) {
		apply(eventEntry(sender, kind, strconv.FormatUint(d.position, 10), review, string(must(json.Marshal(data)))))
	}
	apply(aggregate.Entry{
		Subject: "gavel.log.0." + aggregate.RulebookToken,
		Body:    []byte(`{"format":1,"versions":{"vote":1},"pipelines":{"p":{"settings":{"policy":"vote","judges":["w","x","y","z"]}}}}`),
	})
	count := 5
	if seed%20 == 19 {
		count = 150 // enough for the merger to use its index
	}
	earlier := ""
	for _, review := range []string{"1", "2", "3"} {
		send(review, "pipeline", "opened", events.Opened{Supersedes: earlier})
		for _, judge := range []string{"w", "x", "y", "z"} {
			send(review, judge, "verdict", events.Verdict{Verdict: "reject", Findings: randomFindings(rng, count), Suggestions: randomFindings(rng, 2)})
		}
		findings := decisions[len(decisions)-1].Findings
		for range 3 {
			point := findings[rng.IntN(len(findings))]
			if rng.IntN(4) == 0 {
				point = events.Point{ID: point.ID, Title: "Other words"}
			}
			send(review, "authority.al", "dismissal", events.Dismissal{Finding: point, Reason: "r", Undo: rng.IntN(6) == 0})
		}
		earlier = review
	}
	return decisions
}

func randomFindings(rng *rand.Rand, count int) []events.Finding {
	pick := func(choices string) string {
		list := strings.Split(choices, "|")
		return list[rng.IntN(len(list))]
	}
	findings := make([]events.Finding, count)
	for i := range findings {
		f := &findings[i]
		if rng.IntN(8) == 0 {
			f.Title = pick("None major.|None major. Simple change.|No|N/A|No report|Nothing to add (so far)|No tests|LGTM|no issues found")
			continue
		}
		f.Title = pick("Hard-coded API key in|An API key is committed in|CVE-2031-1001 affects|CVE-2031-2417 affects|SQL injection in|"+
			"G201: SQL string formatting in|No tests for|Error is not checked in|Nil `userID` crashes|user_id may be null in|Пароли хранятся в|缺少速率限制") +
			" " + pick("the test fixture|the production config|parseHeader|the refund query|libfoo 1.2.0|store.go:40") +
			pick("||.|, so a retry fails twice| and nobody is told about it")
		f.Detail = pick("|||Rule GHSA-q2x7-8rv6-6q7h|Callers pass it straight from the request.")
		f.Category = pick("||security|Style")
		f.Severity = events.Level(pick("||low|high"))
		if rng.IntN(2) == 0 {
			f.Path = pick("a.go|src/a.go|b.go")
			f.Line = 1 + rng.IntN(6)
		}
	}
	return findings
}

func describePoints(d *events.Decision) string {
	var out strings.Builder
	list := func(name string, points ...events.Point) {
		for _, p := range points {
			fmt.Fprintf(&out, "\n  %s %s %q %s:%d [%s %s %s %s]", name, p.ID, p.Title, p.Path, p.Line, p.Theme, p.Priority, p.Change, p.Addresses)
			for _, source := range p.Sources {
				fmt.Fprintf(&out, " %s%d", source.Judge, source.Index)
			}
		}
	}
	list("finding", d.Findings...)
	list("suggestion", d.Suggestions...)
	list("resolved", d.Resolved...)
	for _, dismissed := range d.Dismissed {
		list(fmt.Sprint("dismissed at ", dismissed.Sequence), dismissed.Finding)
	}
	return d.Outcome + out.String() + "\n"
}
