package codereview_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(codereview.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: codereview.Name, Size: 2, Params: []byte(`{"scope": "all"}`)}})
	send("claude", &events.Verdict{Findings: []events.Finding{{Title: "Reset tokens never expire", Severity: events.High, Path: "auth.go", Line: 41}}})
	send("codex", &events.Verdict{Findings: []events.Finding{{Title: "The reset token has no expiry", Severity: events.High, Path: "auth.go", Line: 41}}})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// changes_requested fail
	// 1 reported finding is high or worse.
}
