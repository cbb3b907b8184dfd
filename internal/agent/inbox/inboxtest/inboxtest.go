// Package inboxtest makes requests for tests to answer.
package inboxtest

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
)

// Triage opens a triage review with the items S1, S2 and so on, and votes on it. yes gives each item's number of
// yes votes: 3 sends it to the implementer, 2 to the owner and 1 to the user.
func Triage(t testing.TB, c *client.Client, pipeline, review string, yes ...int) {
	t.Helper()
	opened := events.Opened{Settings: events.Settings{Policy: "triage", Judges: []string{"correctness", "consistency", "feasibility"}}}
	for i := range yes {
		opened.Items = append(opened.Items, events.Item{ID: fmt.Sprint("S", i+1), Fields: fmt.Appendf(nil, `{"title":"Suggestion %d"}`, i+1)})
	}
	if err := c.Open(t.Context(), pipeline, review, opened); err != nil {
		t.Fatal(err)
	}
	for seat, judge := range opened.Judges {
		verdict := events.Verdict{Judge: judge, Items: map[string]events.ItemVerdict{}}
		for i, item := range opened.Items {
			vote := "no"
			if seat < yes[i] {
				vote = "yes"
			}
			verdict.Items[item.ID] = events.ItemVerdict{Verdict: vote, Reasoning: fmt.Sprintf("The view of %s on %s.", judge, item.ID)}
		}
		if err := c.Submit(t.Context(), pipeline, review, verdict); err != nil {
			t.Fatal(err)
		}
	}
}
