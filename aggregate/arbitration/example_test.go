package arbitration_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(arbitration.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: arbitration.Name}, Items: []events.Item{{ID: "developer-a"}}})
	send("arbiter", &events.Verdict{Items: map[string]events.ItemVerdict{"developer-a": {Scores: map[string]float64{
		"syntax_structure": 18, "tdd_compliance": 7, "test_coverage": 12, "test_quality": 12,
		"functional_correctness": 19, "code_quality": 13, "simplicity_bonus": 3,
	}}}})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// selected pass
	// developer-a (84/100) wins by default, as the only approved candidate.
}
