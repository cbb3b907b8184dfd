//go:build unix

package agent

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model/standin"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

const pairReview = `{"policy": "vote", "judges": ["j"], "context": {"a": "Lisbon", "b": "Madrid"}}`

func TestAPairIsJudgedInBothOrders(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	const say = `say() { echo "{\"verdict\": \"$1\"}"; }; `
	for name, c := range map[string]struct{ script, review, want string }{
		"fair":             {`grep -q '"a": *"Madrid"' && say A || say B`, pairReview, "b true"},
		"biased":           {`say a`, pairReview, "abstain true"},
		"a tie":            {`say tie`, pairReview, "tie true"},
		"half a tie":       {`grep -q '"a": *"Madrid"' && say a || say tie`, pairReview, "abstain true"},
		"unsure":           {`say abstain`, pairReview, "abstain false"},
		"another word":     {`say first`, pairReview, "failed false"},
		"the second fails": {`grep -q '"a": *"Madrid"' && exit 1 || say b`, pairReview, "failed false"},
		"no pair":          {`say a`, `{"policy": "vote", "judges": ["j"], "context": {"a": "Lisbon"}}`, "failed false"},
	} {
		a := script("judge", say+c.script)
		a.Command = append(a.Command, "sh", "--model", "m-2")
		a.BothOrders = []string{"a", "b"}
		j := decide(t, newRunner(service, a), name, c.review).Judges[0]
		if got := fmt.Sprint(j.Verdict, " ", j.BothOrders); got != c.want || j.Model != "m-2" || j.PromptVersion == "" {
			t.Errorf("%s: got %+v, want %s", name, j, c.want)
		}
	}
}

func TestAModelThatFavoursAPositionAbstains(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	first := standin.Text(`{"verdict": "a", "explanation": "It came first."}`)
	for _, a := range models(t, "judge", first, first) {
		a.BothOrders = []string{"a", "b"}
		j := decide(t, newRunner(service, a), a.Name, pairReview).Judges[0]
		if j.Summary != `It chose "a", and "b" with the pair swapped.` || j.Model != "m" {
			t.Errorf("%s: got %+v", a.Name, j)
		}
	}
}

func TestAnUnfinishedChoiceCannotPassTheGate(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	const review = `{"policy": "vote", "judges": ["j"], "params": {"pass": ["b"]}, "context": {"a": "Lisbon", "b": "Madrid"}}`
	for _, c := range []struct {
		first, swapped bool
		want           events.Gate
	}{{false, false, events.GatePass}, {true, false, events.GateNone}, {false, true, events.GateNone}} {
		a := script("judge", fmt.Sprintf(`grep -q '"a": *"Madrid"' && echo '{"verdict": "a", "partial": %t}' || echo '{"verdict": "b", "partial": %t}'`, c.swapped, c.first))
		a.BothOrders = []string{"a", "b"}
		if d := decide(t, newRunner(service, a), fmt.Sprint(c), review); d.Gate != c.want {
			t.Errorf("%+v: the gate is %s: %s", c, d.Gate, d.Reason)
		}
	}
}
