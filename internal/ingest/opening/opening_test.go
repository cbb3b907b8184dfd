package opening_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/opening"
)

type settings = events.Settings

func outline(s settings) string { return fmt.Sprintf("%s %v %d", s.Policy, s.Judges, s.Size) }

func TestNew(t *testing.T) {
	const nothing = " [] 0"
	pair := settings{Policy: "panel", Judges: []string{"x", "y"}}
	stages := settings{Policy: "vote", Params: []byte(`{"stages": [{"judges": ["b"]}, {"judges": ["a"]}]}`)}
	for name, c := range map[string]struct {
		stated, implied settings
		pipeline        aggregate.Pipeline
		voted           string
		// event is the settings in the opened event, and inForce those that apply to the review.
		event, inForce string
	}{
		"few voters leave the default seats": {voted: "a b", event: nothing, inForce: "panel [] 0"},
		"every voter gets a seat":            {voted: "a b c d e f", event: " [] 6", inForce: "panel [] 6"},
		"the format implies the policy":      {implied: settings{Policy: "vote"}, voted: "a b", event: "vote [] 2", inForce: "vote [] 2"},
		"the pipeline outranks the format": {
			implied: settings{Policy: "vote"}, pipeline: aggregate.Pipeline{Settings: pair}, voted: "a b c d e f",
			event: nothing, inForce: "panel [x y] 0",
		},
		"the user outranks the pipeline": {
			stated: settings{Size: 3}, pipeline: aggregate.Pipeline{Settings: pair},
			event: " [] 3", inForce: "panel [] 3",
		},
		"a locked pipeline is sent no implied setting": {
			implied: settings{Policy: "vote"}, pipeline: aggregate.Pipeline{Locked: true}, voted: "a b",
			event: nothing, inForce: "vote [] 2",
		},
		"a locked pipeline is sent a stated setting, and refuses it": {
			stated: settings{Size: 1}, pipeline: aggregate.Pipeline{Settings: pair, Locked: true},
			event: " [] 1", inForce: "panel [] 1",
		},
		"stages seat the voters by name": {stated: stages, voted: "b a", event: "vote [a b] 0", inForce: "vote [a b] 0"},
	} {
		review := &importer.Review{Opened: events.Opened{Settings: c.stated}, Implied: c.implied}
		for judge := range strings.FieldsSeq(c.voted) {
			review.Messages = append(review.Messages, importer.Message{Sender: judge, Data: &events.Verdict{}})
		}
		plan := opening.New(aggregate.New(builtin.Policies()...), review, c.pipeline, opening.SeatVoters)
		if outline(plan.Opened.Settings) != c.event || outline(plan.Settings) != c.inForce {
			t.Errorf("%s: got %q and %q, want %q and %q", name, outline(plan.Opened.Settings), outline(plan.Settings), c.event, c.inForce)
		}
	}
}

func TestAStandaloneEventCarriesEverySettingAndKeepsTheLock(t *testing.T) {
	engine := aggregate.New(builtin.Policies()...)
	locked := aggregate.Pipeline{Settings: settings{Size: 3}, Locked: true}
	opened, err := opening.New(engine, &importer.Review{Implied: settings{Policy: "vote"}}, locked, nil).Standalone()
	if err != nil || outline(opened.Settings) != "vote [] 3" {
		t.Errorf("got %q, %v", outline(opened.Settings), err)
	}
	stated := &importer.Review{Opened: events.Opened{Settings: settings{Quorum: 1}}}
	if _, err := opening.New(engine, stated, locked, nil).Standalone(); err == nil || !strings.Contains(err.Error(), "is locked") {
		t.Errorf("a stated setting gave %v", err)
	}
}
