package vote_test

import (
	"fmt"
	"log"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

func Example() {
	script := aggregate.New(vote.New()).Script(aggregate.Key{Pipeline: "demo", Review: "1"}, aggregate.Pipeline{}, time.Now())
	send := func(sender string, data events.Data) {
		if _, err := script.Send(sender, data); err != nil {
			log.Fatal(err)
		}
	}
	send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: vote.Name, Size: 3, Params: []byte(`{"pass": ["correct"]}`)}})
	send("gpt", &events.Verdict{Verdict: "correct"})
	send("claude", &events.Verdict{Verdict: "correct"})
	send("llama", &events.Verdict{Verdict: "incorrect"})
	decision := script.Review().Status().Decision
	fmt.Println(decision.Outcome, decision.Gate)
	fmt.Println(decision.Reason)
	// Output:
	// decided pass
	// "correct" wins with 2 of 3 votes.
}
