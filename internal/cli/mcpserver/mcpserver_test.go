package mcpserver

import (
	"context"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
)

// test/e2e drives the whole server over the protocol. These tests are about what needs no service.

// settingsOnly is a service that has nothing but one pipeline's settings.
type settingsOnly struct {
	backend.Backend
	rules aggregate.Pipeline
}

func (s settingsOnly) Pipeline(context.Context, string) (aggregate.Pipeline, error) {
	return s.rules, nil
}

func vote(judge, word string) verdictInput {
	return verdictInput{Judge: judge, verdictFields: verdictFields{Verdict: word}}
}

func TestDecideDoesNotPassWithAVerdictLeftOut(t *testing.T) {
	both := vote("b", "approve")
	both.Reply = "**Verdict:** REJECT"
	for _, c := range []struct {
		name   string
		seats  int
		second verdictInput
		// want is a part of the error, or else the gate.
		want string
	}{
		{"two approvals", 2, vote("b", "approve"), "gate pass"},
		{"the same judge twice", 2, vote(" A", "approve"), "the same judge"},
		{"more judges than seats", 1, vote("b", "reject"), "name every judge"},
		{"a reply beside the fields", 2, both, "give either"},
		{"an empty verdict", 2, verdictInput{Judge: "b"}, "give either"},
	} {
		o := Options{Service: settingsOnly{rules: aggregate.Pipeline{Settings: events.Settings{Size: c.seats}}}, Engine: aggregate.New(builtin.Policies()...), Pipeline: "p"}
		result, err := o.decide(t.Context(), decideInput{Verdicts: []verdictInput{vote("a", "approve"), c.second}})
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = "gate " + string(result.Gate)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s gave %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAResultHasTheGateThatStands(t *testing.T) {
	for want, s := range map[events.Gate]aggregate.Summary{
		events.GateFail: {Gate: events.GatePass, Override: events.GateFail},
		events.GateNone: {Gate: events.GatePass, SupersededBy: "later"},
	} {
		if got := resultOf(&aggregate.Status{Summary: s}).Gate; got != want {
			t.Errorf("%+v has the gate %s, want %s", s, got, want)
		}
	}
}

// shipit is a user's own policy.
type shipit struct{ aggregate.Policy }

func (shipit) Describe() aggregate.Description {
	return aggregate.Description{Name: "shipit", Version: 1, Summary: "enough judges say ship"}
}

func TestTheToolsThatTakeAPolicyListAUsersOwn(t *testing.T) {
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	o := Options{Engine: aggregate.New(append(builtin.Policies(), shipit{})...)}
	if _, err := o.server().Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	host, err := mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	var listing []string
	for tool, err := range host.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(tool.Description, "shipit: enough judges say ship") && strings.Contains(tool.Description, "code_review: ") {
			listing = append(listing, tool.Name)
		}
	}
	if got := strings.Join(listing, " "); got != "decide open_review" {
		t.Errorf("the policies are listed by %q", got)
	}
}
