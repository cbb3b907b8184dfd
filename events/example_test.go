package events_test

import (
	"fmt"
	"log"

	"github.com/gavel/gavel/events"
)

func ExampleNew() {
	event, err := events.New("urn:judge:security", "run-7", "pr-412", &events.Verdict{Verdict: "approve"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(events.Namespace("").In("prs", "security"))
	fmt.Println(event.Type, string(event.Data))
	// Output:
	// gavel.in.prs.security
	// gavel.verdict.v1 {"verdict":"approve"}
}

func ExampleDecodeInbound() {
	_, data, err := events.DecodeInbound(nil, []byte(`{
		"specversion": "1.0", "id": "run-7", "source": "urn:judge:security", "type": "gavel.verdict.v1", "subject": "pr-412",
		"data": {"Verdict": "Reject", "score": "3/10", "issues": [{"description": "Tokens never expire", "severity": "P1"}]}
	}`))
	if err != nil {
		log.Fatal(err)
	}
	verdict := data.(*events.Verdict)
	fmt.Println(verdict.Verdict, *verdict.Score, verdict.Findings[0].Severity, verdict.Findings[0].Text())
	// Output: reject 3 high Tokens never expire
}
