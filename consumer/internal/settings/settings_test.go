package settings

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

func quorum(n int) aggregate.Pipeline {
	return aggregate.Pipeline{Locked: true, Settings: events.Settings{Quorum: n}}
}

func TestTheConfigurationReplacesOnlyWhatItOwnsOrNames(t *testing.T) {
	current := aggregate.Rulebook{
		Pipelines: map[string]aggregate.Pipeline{"dropped": quorum(1), "team": quorum(2), "taken": quorum(3)},
		Edits:     map[string]aggregate.Edit{"team": {Version: 1, InForce: true}, "taken": {Version: 4, InForce: true}},
	}
	want := aggregate.Rulebook{
		Pipelines: map[string]aggregate.Pipeline{"team": quorum(2), "taken": quorum(5)},
		Edits:     map[string]aggregate.Edit{"team": {Version: 1, InForce: true}, "taken": {Version: 4}},
	}
	if got := withConfigured(current, map[string]aggregate.Pipeline{"taken": quorum(5)}); !SameJSON(got, want) {
		t.Errorf("got %+v", got)
	}
	if len(current.Pipelines) != 3 || !current.Edits["taken"].InForce {
		t.Errorf("the rulebook in force was changed: %+v", current)
	}
}

func TestRulesComeIntoForceOnlyIfEveryPeerHasThem(t *testing.T) {
	book := func(rules, version int) aggregate.Rulebook {
		return aggregate.Rulebook{Rules: rules, Versions: map[string]int{"vote": version}}
	}
	k := Keeper{Latest: book(2, 3)}
	for _, c := range []struct {
		name           string
		current        aggregate.Rulebook
		peer           string
		rules, version int
	}{
		{"an equal peer", book(1, 1), `{"rules": 2, "versions": {"vote": 3}}`, 2, 3},
		{"a peer with an older policy", book(2, 1), `{"rules": 2, "versions": {"vote": 2}}`, 2, 2},
		{"the first release", book(1, 1), ``, 1, 1},
		{"the first release, too late", book(2, 3), ``, 2, 3},
	} {
		if got := k.shared(c.current, []json.RawMessage{[]byte(c.peer)}); got.RulesVersion() != c.rules || got.Versions["vote"] != c.version {
			t.Errorf("with %s: got %+v", c.name, got)
		}
	}
}

func TestAChangeThatLoosensAGateIsAWarning(t *testing.T) {
	unlocked := quorum(3)
	unlocked.Locked = false
	for want, after := range map[string]map[string]aggregate.Pipeline{
		`level=INFO msg="a pipeline's settings have changed" pipeline=p changes="quorum: 3 -> 2"`: {"p": quorum(2)},
		`level=WARN msg="a pipeline is unlocked`:                                                  {"p": unlocked},
		`level=WARN msg="a pipeline is dropped`:                                                   nil,
	} {
		var log strings.Builder
		before := aggregate.Rulebook{Pipelines: map[string]aggregate.Pipeline{"p": quorum(3)}}
		logChanges(slog.New(slog.NewTextHandler(&log, nil)), before, aggregate.Rulebook{Pipelines: after})
		if !strings.Contains(log.String(), want) {
			t.Errorf("the log is %q, want %q", log.String(), want)
		}
	}
}
