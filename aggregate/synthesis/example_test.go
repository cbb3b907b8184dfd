package synthesis_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(synthesis.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: synthesis.Name, Size: 2}})
	send("peer", &events.Verdict{Verdict: "approve"})
	send("security", &events.Verdict{Verdict: "block", Findings: []events.Finding{{Title: "SQL injection in the search", Severity: events.Critical}}})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// blocked fail
	// Blocked by 1 critical finding (security).
}
