package panel_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(panel.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: panel.Name, Size: 3}})
	send("Pragmatist", &events.Verdict{Verdict: "approve"})
	send("Purist", &events.Verdict{Verdict: "approve"})
	send("Skeptic", &events.Verdict{Verdict: "reject", Findings: []events.Finding{{Title: "Download links never expire"}}})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// needs_revision fail
	// 2 of 3 voting judges approved; that is short of the three quarters needed for approval.
}
