package triage_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(triage.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{
		Settings: events.Settings{Policy: triage.Name, Size: 2},
		Items:    []events.Item{{ID: "S1", Fields: []byte(`{"title": "Merge the two parsers"}`)}},
	})
	send("correctness", &events.Verdict{Items: map[string]events.ItemVerdict{"S1": {Verdict: triage.Yes}}})
	send("feasibility", &events.Verdict{Items: map[string]events.ItemVerdict{"S1": {Verdict: triage.Yes}}})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// routed pass
	// The votes route 1 item: 1 to implement.
}
