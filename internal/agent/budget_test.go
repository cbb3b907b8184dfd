//go:build unix

package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/model/standin"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

func TestEveryCallOfAModelIsCounted(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	// The stand-in reports 9 tokens in and 9 out for each reply.
	for name, c := range map[string]struct {
		replies []standin.Reply
		calls   int64
	}{
		"at once":   {[]standin.Reply{standin.Text(approval)}, 1},
		"repaired":  {[]standin.Reply{standin.Text(`{"verdict": "maybe"}`), standin.Text(approval)}, 2},
		"failed":    {[]standin.Reply{standin.CutOff(`{"verd`)}, 2},
		"refused":   {[]standin.Reply{standin.Refusal("No.")}, 1},
		"pretended": {[]standin.Reply{standin.Text(`{"verdict": "approve", "usage": {"cost_usd": 0}}`)}, 1},
	} {
		model := &config.Model{Model: "m", APIKey: standin.Key, BaseURL: standin.Start(t, c.replies...).Anthropic}
		agent := config.Agent{Name: "a", Roles: []string{"judge"}, Anthropic: model, Price: &config.Price{Input: new(1e5), Output: new(9e5)}}
		usage := decide(t, newRunner(service, agent), name, oneSeat).Usage
		if cost, known := usage.Cost(); !known || cost != float64(9*c.calls) || usage.Tokens() != 18*c.calls {
			t.Errorf("%s: %+v, at a cost of %v", name, usage, cost)
		}
	}
}

func TestARunThatABudgetStopsNeverPasses(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	paid := script("judge", `echo '{"verdict": "approve", "usage": {"cost_usd": 1}}'`)
	server := standin.Start(t, standin.Text(approval))
	unpriced := config.Agent{Name: "unpriced", Roles: []string{"judge"}, OpenAI: &config.Model{Model: "m", APIKey: standin.Key, BaseURL: server.OpenAI}}
	for i, c := range []struct {
		agent  config.Agent
		limit  float64
		gate   events.Gate
		reason string
	}{
		{paid, 4, events.GateNone, "of $4.00"},
		{paid, 5, events.GatePass, ""},
		{script("judge", "echo '"+approval+"'"), 5, events.GateNone, "the cost of the agent script is unknown"},
		{unpriced, 5, events.GateNone, "the cost of the agent unpriced is unknown"},
	} {
		b := newRunner(service, c.agent)
		b.Budget = NewBudget(config.Budget{CostUSD: c.limit})
		d := decide(t, b, fmt.Sprint(i), `{"judges": ["a", "b", "c", "d", "e"]}`)
		if d.Gate != c.gate || !strings.Contains(d.Reason, c.reason) {
			t.Errorf("case %d: %s: %s", i, d.Gate, d.Reason)
		}
	}
	if n := len(server.Requests()); n > 0 {
		t.Errorf("a model with no price was asked %d times", n)
	}
}
