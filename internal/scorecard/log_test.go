package scorecard

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

// decide runs a review through the core. Its judges are a, b, c and so on.
func decide(t *testing.T, opened string, verdicts ...string) *aggregate.Status {
	t.Helper()
	script := aggregate.New(append(builtin.Policies(), colours{})...).Script(aggregate.Key{Pipeline: "p", Review: "r"}, aggregate.Pipeline{}, time.Unix(1e9, 0))
	send := func(sender, text string, data events.Data) {
		if err := json.Unmarshal([]byte(text), data); err != nil {
			t.Fatal(err)
		}
		if _, err := script.Send(sender, data); err != nil {
			t.Fatal(err)
		}
	}
	send(events.SenderPipeline, opened, new(events.Opened))
	for i, verdict := range verdicts {
		if verdict[0] != '{' {
			verdict = fmt.Sprintf(`{"verdict": %q}`, verdict)
		}
		send(string(rune('a'+i)), verdict, new(events.Verdict))
	}
	if script.Review().Phase() == aggregate.Open {
		if _, err := script.Expire(); err != nil {
			t.Fatal(err)
		}
	}
	return script.Review().Status()
}

func TestEveryPolicy(t *testing.T) {
	points := `{"scores": {"syntax_structure": %d, "tdd_compliance": 10, "test_coverage": 15, "test_quality": 15, "functional_correctness": 20, "code_quality": 15, "simplicity_bonus": 5}}`
	for _, c := range []struct {
		opened                string
		verdicts              []string
		right, wrong, unknown string
		// judges has, under the right label, each one's answer and a star if it was decisive.
		judges string
	}{
		{`{"size": 4}`, []string{"yes", "approve with concerns", "approve", "no"}, "PASS", "needs_revision", "maybe", "approve* approve* approve* reject"},
		{`{"size": 3, "params": {"veto": ["c"]}}`, []string{"yes", "yes", "yes"}, "approve", "fail", "", "approve approve approve*"},
		{`{"size": 3, "policy": "vote"}`, []string{"x", "x", "y"}, " X", "pass", "", "x* x* y"},
		{`{"size": 2, "policy": "vote", "params": {"method": "mean", "threshold": 5}}`, []string{`{"score": 9}`, `{"score": 3}`}, "7", "fail", "middling", "approve* reject"},
		{`{"size": 2, "policy": "synthesis"}`, []string{"concerns", `{"verdict": "block", "findings": [{"title": "Loses data", "severity": "critical"}]}`}, "block", "approved", "x", "approve reject*"},
		{`{"size": 2, "policy": "triage", "items": ["s"], "params": {"dry_run": true}}`, []string{`{"items": {"s": "yes"}}`, `{"items": {"s": "no"}}`}, "pass", "fail", "s", "* *"},
		{`{"policy": "arbitration", "items": ["One", "two"]}`, []string{fmt.Sprintf(`{"items": {"One": `+points+`, "two": `+points+`}}`, 20, 5)}, "one", "returned", "three", "one"},
	} {
		status := decide(t, c.opened, c.verdicts...)
		for label, want := range map[string][2]bool{c.right: {true, true}, c.wrong: {false, true}, c.unknown: {}} {
			if agrees, known := Agrees(status.Rules, status.Decision, label); [2]bool{agrees, known} != want {
				t.Errorf("%s labelled %q: got %v, %v", c.opened, label, agrees, known)
			}
		}
		status.Label = c.right
		review, _ := FromStatus(status)
		var got []string
		for _, b := range review.Ballots {
			got = append(got, b.Answer+map[bool]string{true: "*"}[b.Decisive])
		}
		if strings.Join(got, " ") != c.judges {
			t.Errorf("%s: got %q", c.opened, got)
		}
	}
}

func TestATimeoutIsCountedAndIsNeverRight(t *testing.T) {
	status := decide(t, `{"judges": ["a", "b", "c"]}`, "yes", "failed")
	review, _ := FromStatus(status)
	judges := Score(History{Reviews: []Review{review}}).Judges
	if agrees, known := Agrees(status.Rules, status.Decision, "fail"); agrees || !known || judges[0].Response == nil || judges[1].Failed != 1 || judges[2].TimedOut != 1 {
		t.Errorf("got %v, %v, %+v", agrees, known, judges)
	}
}

func TestNobodyIsDecisiveWithoutARequiredJudge(t *testing.T) {
	for require, want := range map[string]bool{"A": true, "c": false, "all": false} {
		review, _ := FromStatus(decide(t, `{"policy": "vote", "judges": ["a", "b", "c"], "require": ["`+require+`"]}`, "x", "y", "failed"))
		if got := review.Ballots[0].Decisive; got != want {
			t.Errorf("with %s required, decisive is %v", require, got)
		}
	}
}

func history(t testing.TB, reviews int) func(limit int) History {
	s := inprocesstest.Start(t, map[string]aggregate.Pipeline{"p": {Settings: events.Settings{Policy: "vote", Size: 3, Params: []byte(`{"pass": ["x"]}`)}}})
	for i := range reviews {
		for _, judge := range []string{"a", "b", "c"} {
			if err := s.Client.Submit(t.Context(), "p", strconv.Itoa(i), events.Verdict{Judge: judge, Verdict: "x"}); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := s.Client.Label(t.Context(), "p", "0", "y"); err != nil {
		t.Fatal(err)
	}
	return func(limit int) History {
		all, err := FromLog(t.Context(), s.Reader, Selection{Pipeline: "", Limit: limit})
		if err != nil || len(all) != 1 {
			t.Fatalf("got %d histories, %v", len(all), err)
		}
		return all[0]
	}
}

func TestFromLogIsBounded(t *testing.T) {
	read := history(t, 6)
	for limit, want := range map[int]string{0: "6 false", 2: "2 true", 6: "6 false"} {
		h := read(limit)
		if got := fmt.Sprint(len(h.Reviews), h.Partial); got != want || len(h.Pass) != 1 {
			t.Errorf("limit %d: got %s, passing %q", limit, got, h.Pass)
		}
	}
	if card := Score(read(0)); card.Labelled != 1 || card.Panel.Accuracy.Count != 0 {
		t.Errorf("got %+v", card)
	}
}

func BenchmarkScorecardFromLog(b *testing.B) {
	read := history(b, 2*DefaultLimit)
	for b.Loop() {
		Score(read(DefaultLimit))
	}
}

// colours is a user's policy whose answer is the first judge's colour.
type colours struct{}

func (colours) Describe() aggregate.Description {
	return aggregate.Description{Name: "colours", Version: 1}
}

func (c colours) Open(aggregate.Brief) (aggregate.Rules, error) { return c, nil }

func (colours) Check(v *events.Verdict) (string, error) { return v.Verdict, nil }

func (colours) Decide(h aggregate.Hearing) aggregate.Ruling {
	return aggregate.Ruling{Outcome: h.Seats[0].Word, Gate: events.GatePass}
}

func (colours) Truth(label string) string {
	if label == "bug" {
		panic("a bug in the policy")
	}
	return label
}

func (colours) Result(d *events.Decision) string { return d.Outcome }

func (colours) Vote(v *events.Verdict, _ string) (vote, answer string) { return v.Verdict, v.Verdict }

func TestAUsersPolicyIsScoredAsItSays(t *testing.T) {
	status := decide(t, `{"size": 2, "policy": "colours"}`, "red", "blue")
	status.Label = "Blue"
	review, _ := FromStatus(status)
	card := Score(History{Reviews: []Review{review}})
	best, worst := card.Judges[0], card.Judges[1]
	if card.Panel.Accuracy.Count != 0 || best.Judge != "b" || best.Accuracy.Count != 1 || best.Decisive != 0 || worst.Decisive != 1 {
		t.Errorf("got %+v", card)
	}
	status.Label = "bug"
	if _, ok := FromStatus(status); ok {
		t.Error("a review whose policy panics was scored")
	}
}

func TestLabelsInThePoliciesOwnWordsAreRead(t *testing.T) {
	for want, words := range map[string]string{
		"approve": "pass,passed,yes,true,approve,approved,concerns,conditional_approval,approve with conditions,approve-with-concerns,approved with conditions,approved with concerns,lgtm",
		"reject":  "fail,no,false,reject,rejected,block,blocked,needs_revision,request_changes,changes_requested",
		"":        "none,no_decision,cancelled,failed,maybe,7,",
	} {
		for word := range strings.SplitSeq(words, ",") {
			if got := stance(word); got != want {
				t.Errorf("%q is read as %q", word, got)
			}
		}
	}
}
