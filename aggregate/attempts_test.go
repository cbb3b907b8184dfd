package aggregate_test

import (
	"encoding/json"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
)

func TestALaterAttemptKeepsTheTitleOnlyUnderRules2(t *testing.T) {
	current := aggregate.New(builtin.Policies()...).Rulebook(nil)
	for _, c := range []struct{ rulebook, first, want string }{
		{`{"format":1,"versions":{"panel":1},"pipelines":{}}`, `{"title":"Reset"}`, "2"},
		{string(must(json.Marshal(current))), `{"title":"Reset"}`, "Reset"},
		{string(must(json.Marshal(current))), `{}`, "2"},
	} {
		d := newDriver()
		var result aggregate.Result
		for _, entry := range []aggregate.Entry{
			{Subject: "gavel.log.0." + aggregate.RulebookToken, Body: []byte(c.rulebook)},
			eventEntry(events.SenderPipeline, "opened", "a", "1", c.first),
			eventEntry(events.SenderPipeline, "opened", "b", "2", `{"supersedes":"1"}`),
		} {
			entry.Sequence = d.position + 1
			entry.Time = epoch
			result = d.apply(entry)
		}
		if got := result.Changed[0].Summary(); got.Review != "2" || got.Title != c.want {
			t.Errorf("after %s under %s, review %s has the title %q, want %q", c.first, c.rulebook, got.Review, got.Title, c.want)
		}
	}
}
