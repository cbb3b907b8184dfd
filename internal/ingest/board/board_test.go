package board_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/board"
)

func TestUpdate(t *testing.T) {
	decision := func(gate events.Gate, detail string) *events.Decision {
		return &events.Decision{Review: "c", Policy: "arbitration", Gate: gate, Detail: []byte(detail), DecidedAt: time.Unix(0, 0)}
	}
	selected := decision(events.GatePass, `{"winner": "developer-a", "next_stage": "integration"}`)
	ruleFailed := decision(events.GateFail, string(selected.Detail))
	ruleFailed.Outcome = events.OutcomeRuleFailed
	history := func(to, comment string) string {
		return `"history":[{"timestamp":"1970-01-01T00:00:00Z","action":"moved","from_column":"arbitration","to_column":"` + to + `","agent":"gavel","comment":"` + comment + `"}]`
	}
	won := `"current_column":"integration","winning_solution":"developer-a",` + history("integration", "Selected developer-a.")
	for name, c := range map[string]struct {
		decision           *events.Decision
		before, after, err string
	}{
		"columns as a list": {
			decision: selected,
			before:   `{"columns":[{"column_id":"arbitration","cards":[{"card_id":"c","size":1.50}]},{"column_id":"integration","cards":null}],"x":1}`,
			after:    `{"columns":[{"column_id":"arbitration","cards":[]},{"column_id":"integration","cards":[{"card_id":"c","size":1.50,` + won + `}]}],"x":1}`,
		},
		"cards at the top": {
			decision: selected,
			before:   `{"columns":{"arbitration":{"cards":["c"]},"integration":{"cards":["b"]}},"cards":{"c":{}}}`,
			after:    `{"columns":{"arbitration":{"cards":[]},"integration":{"cards":["b","c"]}},"cards":{"c":{` + won + `}}}`,
		},
		"all rejected": {
			decision: decision(events.GateFail, `{"next_stage": "development"}`),
			before:   `{"cards":[{"card_id":"c","current_column":"arbitration","winning_solution":"old"}]}`,
			after:    `{"cards":[{"card_id":"c","current_column":"development",` + history("development", "Returned: no solution can be selected.") + `}]}`,
		},
		"a winner that fails the rule": {
			decision: ruleFailed,
			before:   `{"cards":[{"card_id":"c","current_column":"arbitration"}]}`,
			after:    `{"cards":[{"card_id":"c","current_column":"development",` + history("development", "Returned: no solution can be selected.") + `}]}`,
		},
		"no decision":    {decision: decision(events.GateNone, ``), before: `{"cards":[{"card_id":"c"}]}`, after: `{"cards":[{"card_id":"c"}]}`},
		"no card":        {decision: selected, before: `{"cards":[]}`, err: `there is no card "c"`},
		"card twice":     {decision: selected, before: `{"columns":{"a":[{"id":"c"}],"b":[{"id":"c"}]}}`, err: "is in both"},
		"no column":      {decision: selected, before: `{"columns":{"a":[{"id":"c"}]}}`, err: `no column "integration"`},
		"another policy": {decision: &events.Decision{Policy: "panel"}, before: `{}`, err: "takes arbitration decisions"},
	} {
		path := filepath.Join(t.TempDir(), "board.json")
		if err := os.WriteFile(path, []byte(c.before), 0o600); err != nil {
			t.Fatal(err)
		}
		if c.err != "" {
			c.after = c.before
		}
		// The second time changes nothing.
		for range 2 {
			_, err := board.Update(path, c.decision)
			if got, _ := os.ReadFile(path); string(got) != c.after || (err != nil) != (c.err != "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("%s: %v\n got %s\nwant %s", name, err, got, c.after)
			}
		}
	}
}
