package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestARunOnOnesOwnServerGivesTheRatesAndLeavesNothingBehind(t *testing.T) {
	url := natstest.Start(t, "").URL()
	js, err := jetstream.New(natstest.Connect(t, url))
	if err == nil {
		_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "THEIRS"})
	}
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	cmd := command()
	cmd.SetOut(&out)
	cmd.SetArgs([]string{"--nats", url, "--verdicts", "200", "--format", "json"})
	if err := cmd.ExecuteContext(t.Context()); err != nil {
		t.Fatal(err)
	}
	var got map[string]float64
	if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"verdicts_per_second", "recipe_verdicts_per_second", "floor_verdicts_per_second"} {
		if got[name] <= 0 {
			t.Errorf("%s is missing from %s", name, &out)
		}
	}
	var streams []string
	for name := range js.StreamNames(t.Context()).Name() {
		streams = append(streams, name)
	}
	if !slices.Equal(streams, []string{"THEIRS"}) {
		t.Errorf("the server is left with the streams %v", streams)
	}
}

func TestTheCheckTakesOneOutcomeAndOnlyWithEveryFinding(t *testing.T) {
	for sources, want := range map[int]int{2 * len(judges): 1, 2*len(judges) - 1: 0} {
		passed := 0
		for _, outcome := range []string{"approved", "needs_revision", "rejected", events.OutcomeNoDecision} {
			d := &events.Decision{Review: reviewID(7), Outcome: outcome, Findings: []events.Point{{Sources: make([]events.Source, sources)}}}
			if checkDecision(d) == nil {
				passed++
			}
		}
		if passed != want {
			t.Errorf("with %d findings, %d outcomes pass, want %d", sources, passed, want)
		}
	}
}
