package aggregate_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// unanimous is a policy that passes only if no judge rejects.
type unanimous struct{}

func (unanimous) Describe() aggregate.Description {
	return aggregate.Description{Name: "unanimous", Version: 1, Size: 2}
}

func (u unanimous) Open(aggregate.Brief) (aggregate.Rules, error) { return u, nil }

func (unanimous) Check(v *events.Verdict) (string, error) {
	if v.Verdict != "approve" && v.Verdict != "reject" {
		return "", fmt.Errorf("verdict is %q; send approve or reject", v.Verdict)
	}
	return v.Verdict, nil
}

func (unanimous) Decide(h aggregate.Hearing) aggregate.Ruling {
	findings := aggregate.Rank(h.Merge(h.Findings()))
	for _, seat := range h.Seats {
		if seat.Word == "reject" {
			return aggregate.Ruling{Outcome: "vetoed", Gate: events.GateFail, Reason: seat.Judge + " rejects.", Findings: findings}
		}
	}
	return aggregate.Ruling{Outcome: "agreed", Gate: events.GatePass, Reason: "Nobody rejects.", Findings: findings}
}

func ExamplePolicy() {
	pipeline := aggregate.Pipeline{Settings: events.Settings{Policy: "unanimous"}}
	script := aggregate.New(unanimous{}).Script(aggregate.Key{Pipeline: "prs", Review: "412"}, pipeline, time.Now())
	if _, err := script.Send("tests", &events.Verdict{Verdict: "approve", Findings: []events.Finding{{Title: "The reset token has no expiry"}}}); err != nil {
		log.Fatal(err)
	}
	if _, err := script.Send("security", &events.Verdict{Verdict: "reject", Findings: []events.Finding{{Title: "Reset tokens never expire"}}}); err != nil {
		log.Fatal(err)
	}
	decision := script.Review().Status().Decision
	fmt.Println(decision.Gate, "because", decision.Reason)
	fmt.Println(len(decision.Findings), "finding, from", decision.Findings[0].Judges)
	// Output:
	// fail because security rejects.
	// 1 finding, from [tests security]
}

func ExampleScript_Expire() {
	pipeline := aggregate.Pipeline{Settings: events.Settings{Policy: "unanimous", Judges: []string{"tests", "security"}}}
	script := aggregate.New(unanimous{}).Script(aggregate.Key{Pipeline: "prs", Review: "412"}, pipeline, time.Now())
	if _, err := script.Send("tests", &events.Verdict{Verdict: "approve"}); err != nil {
		log.Fatal(err)
	}
	if _, err := script.Expire(); err != nil {
		log.Fatal(err)
	}
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome+":", decision.Reason)
	// Output:
	// no_decision: No vote from security. Only 1 of 2 seats voted, and the quorum is 2.
}
