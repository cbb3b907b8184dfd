package aggregate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// stamp is a policy whose outcome is its own version.
type stamp int

func (s stamp) Describe() aggregate.Description {
	return aggregate.Description{Name: "stamp", Version: int(s), Size: 2}
}

func (s stamp) Earlier() (earlier []aggregate.Policy) {
	for version := stamp(1); version < s; version++ {
		earlier = append(earlier, version)
	}
	return earlier
}

func (s stamp) Open(aggregate.Brief) (aggregate.Rules, error) { return s, nil }

func (stamp) Check(v *events.Verdict) (string, error) { return v.Verdict, nil }

func (s stamp) Decide(aggregate.Hearing) aggregate.Ruling {
	return aggregate.Ruling{Outcome: fmt.Sprint("version ", int(s)), Gate: events.GatePass}
}

func numbered(entries ...aggregate.Entry) (inputs []*aggregate.Input) {
	for i, entry := range entries {
		entry.Sequence, entry.Time = uint64(i+1), epoch
		inputs = append(inputs, aggregate.Read(entry))
	}
	return inputs
}

func TestAReviewKeepsItsPolicysVersion(t *testing.T) {
	rulebook := func(latest stamp) aggregate.Entry {
		book := aggregate.New(latest).Rulebook(map[string]aggregate.Pipeline{"p": {Settings: events.Settings{Policy: "stamp"}}})
		return aggregate.Entry{Subject: "gavel.log.0." + aggregate.RulebookToken, Body: must(json.Marshal(book))}
	}
	vote := func(judge, review string) aggregate.Entry {
		return eventEntry(judge, "verdict", "1", review, `{"verdict":"yes"}`)
	}
	log := numbered(rulebook(1), vote("x", "old"), rulebook(2), vote("x", "new"), vote("y", "old"), vote("y", "new"))

	ledger := aggregate.New(stamp(2)).Ledger()
	for _, in := range log {
		must(ledger.Apply(in))
	}
	for review, want := range map[string]string{"old": "version 1", "new": "version 2"} {
		if got := ledger.Review(aggregate.Key{Pipeline: "p", Review: review}).Summary().Outcome; got != want {
			t.Errorf("%s was decided by %s, want %s", review, got, want)
		}
	}
	if _, err := aggregate.New(stamp(1)).Ledger().Restore(log[3].Key, log); !errors.Is(err, aggregate.ErrUnsupported) {
		t.Errorf("a program without version 2 went on: %v", err)
	}
}

// oneProblem merges with the function Merge, as policies written for the first release do, and passes at most one finding.
type oneProblem struct{ stamp }

func (p oneProblem) Open(aggregate.Brief) (aggregate.Rules, error) { return p, nil }

func (oneProblem) Decide(h aggregate.Hearing) aggregate.Ruling {
	ruling := aggregate.Ruling{Outcome: "judged", Gate: events.GatePass, Findings: aggregate.Rank(aggregate.Merge(h.Findings()))}
	if len(ruling.Findings) > 1 {
		ruling.Gate = events.GateFail
	}
	return ruling
}

func TestTheFunctionMergeKeepsToAReviewsRules(t *testing.T) {
	engine := aggregate.New(oneProblem{1})
	pipelines := map[string]aggregate.Pipeline{"p": {Settings: events.Settings{Policy: "stamp"}}}
	latest := engine.Rulebook(pipelines)
	released := latest.Within(aggregate.Rulebook{Versions: latest.Versions})
	rulebook := func(book aggregate.Rulebook) aggregate.Entry {
		return aggregate.Entry{Subject: "gavel.log.0." + aggregate.RulebookToken, Body: must(json.Marshal(book))}
	}
	vote := func(judge, review, place string) aggregate.Entry {
		return eventEntry(judge, "verdict", "1", review, `{"verdict":"yes","findings":["Hard-coded API key in the `+place+`"]}`)
	}
	ledger := engine.Ledger()
	for _, in := range numbered(
		rulebook(released), vote("x", "old", "test fixture"),
		rulebook(latest), vote("y", "old", "production config"),
		vote("x", "new", "test fixture"), vote("y", "new", "production config"),
	) {
		must(ledger.Apply(in))
	}
	for review, want := range map[string]events.Gate{"old": events.GatePass, "new": events.GateFail} {
		decision := ledger.Review(aggregate.Key{Pipeline: "p", Review: review}).Status().Decision
		if decision.Gate != want {
			t.Errorf("%s has the gate %s, want %s; its findings are %+v", review, decision.Gate, want, decision.Findings)
		}
	}
}

func TestARecordThatRestoresToLessThanItNamesIsAnError(t *testing.T) {
	key, settings := aggregate.Key{Pipeline: "p", Review: "r"}, rulebookEntry(`{"settings":{"size":3}}`)
	inBatch := eventEntry("x", "verdict", "1", "r", `{"verdict":"reject","batch":"n"}`)
	alone := eventEntry("y", "verdict", "2", "r", `{"verdict":"approve"}`)
	for name, c := range map[string]struct {
		log  []aggregate.Entry
		want error
	}{
		"whole":                  {[]aggregate.Entry{settings, eventEntry("pipeline", "batch.opened", "0", "n", `{}`), inBatch, alone}, nil},
		"before it opened":       {[]aggregate.Entry{settings}, nil},
		"no review at all":       {[]aggregate.Entry{settings, inBatch}, aggregate.ErrBadRecord},
		"without its first vote": {[]aggregate.Entry{settings, inBatch, alone}, aggregate.ErrBadRecord},
	} {
		ledger := engine.Ledger()
		if _, err := ledger.RestoreRecord(key, numbered(c.log...)); !errors.Is(err, c.want) || err != nil && ledger.Review(key) != nil {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}
