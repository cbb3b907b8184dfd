// Package publishtest has what the tests of publishers share: events that real
// policies made, and the servers that .ci/services starts.
package publishtest

import (
	"embed"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/publish"
)

//go:embed reviews/*.json
var reviews embed.FS

// Samples names the reviews that every destination is tested with. Sample also knows "code_review".
func Samples() []string {
	return []string{"panel", "degraded", "triage", "synthesis", "arbitration", "vote", "staged"}
}

// Sample decides a review, lets its requests expire, and returns all that gavel wrote.
// Each free text of the review is followed by extra.
func Sample(t testing.TB, name, extra string) []publish.Message {
	t.Helper()
	file := natstest.Must(reviews.ReadFile("reviews/" + name + ".json"))(t)
	quoted := natstest.Must(json.Marshal(extra))(t)
	var review struct {
		Pipeline, Review string
		Opened           events.Opened
		Verdicts         []events.Verdict
	}
	must(t, json.Unmarshal([]byte(strings.ReplaceAll(string(file), "¶", string(quoted[1:len(quoted)-1]))), &review))

	key := aggregate.Key{Pipeline: review.Pipeline, Review: review.Review}
	script := aggregate.New(builtin.Policies()...).Script(key, aggregate.Pipeline{}, time.Date(2026, 3, 2, 9, 30, 0, 0, time.UTC))
	var messages []publish.Message
	keep := func(result aggregate.Result, err error) (kept bool) {
		must(t, err)
		for _, output := range result.Outputs {
			messages = append(messages, message(t, output))
		}
		return len(result.Outputs) > 0
	}
	keep(script.Send(events.SenderPipeline, &review.Opened))
	for _, verdict := range review.Verdicts {
		keep(script.Send(verdict.Judge, &verdict))
	}
	for more := true; more; {
		more = keep(script.Expire())
	}
	return messages
}

// Decision returns the panel sample's decision, as if it were another review's.
func Decision(t testing.TB, pipeline, review string) publish.Message {
	t.Helper()
	return Copy(t, Sample(t, "panel", "")[0], pipeline, review)
}

// Copy returns a decision as if it were another review's.
func Copy(t testing.TB, of publish.Message, pipeline, review string) publish.Message {
	t.Helper()
	var decision events.Decision
	must(t, of.Event.DataAs(&decision))
	decision.Pipeline = pipeline
	decision.Review = review
	key := aggregate.Key{Pipeline: pipeline, Review: review}
	return message(t, aggregate.Output{ID: pipeline + "-" + events.Escape(review) + "-decision", Key: key, Time: of.Event.Time, Data: &decision})
}

// Erasure returns the notice that a review is erased.
func Erasure(t testing.TB, pipeline, review string) publish.Message {
	t.Helper()
	tombstone := aggregate.Tombstone{Pipeline: pipeline, Reviews: []string{review}, By: "alice", Reason: "asked to"}
	return message(t, tombstone.Notice(0))
}

func message(t testing.TB, output aggregate.Output) publish.Message {
	t.Helper()
	event := natstest.Must(output.Event())(t)
	body := natstest.Must(event.MarshalJSON())(t)
	return natstest.Must(publish.Read(output.Subject(""), body))(t)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
