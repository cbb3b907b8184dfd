package aggregate_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/gavel/gavel/aggregate"
)

func applyControl(ledger *aggregate.Ledger, sequence uint64, token, body string) (aggregate.Result, error) {
	return ledger.Apply(aggregate.Read(aggregate.Entry{Sequence: sequence, Subject: "gavel.log.0." + token, Body: []byte(body)}))
}

// checksummed ends a record as any gavel after the first release does.
func checksummed(members string) string {
	return fmt.Sprintf(`{%s,"checksum":"%x"}`, members, sha256.Sum256([]byte("{"+members)))
}

func FuzzAStrayControlMessageChangesNothing(f *testing.F) {
	for _, token := range []string{"settings", "tick", "note"} {
		for _, body := range []string{
			"", "hello", "\xff\x00", "null", "[1]", `{}`, `{"format":1}`, `{"format":2}`, `{"format":99}`, `{"format":-1}`, `{"format":"2"}`,
			`{"format":1,"versions":"x"}`, `{"format":1,"versions":{"panel":1}}`, `{"format":1,"rules":2,"versions":{"panel":1}}`,
			`{"format":2,"rules":2,"versions":{"panel":1}}`, `{"format":99,"checksum":"00"}`, `{"format":1,"rules":99}`,
			`{"pipeline":"p","review":"none"}`, `{"pipeline":"p","batch":"none"}`, `{"pipeline":"a b","review":"r"}`, `{"review":"r"}`,
		} {
			f.Add(token, body)
		}
	}
	f.Fuzz(func(t *testing.T, token, body string) {
		ledger := engine.Ledger()
		must(applyControl(ledger, 1, aggregate.RulebookToken, string(rulebookEntry(`{"locked":true}`).Body)))
		result, err := applyControl(ledger, 2, token, body)
		if err != nil || len(result.Changed) > 0 || ledger.RulebookSequence() != 1 || !ledger.Rulebook().Pipelines["p"].Locked {
			t.Errorf("got %+v and %v, with the rulebook %+v", result, err, ledger.Rulebook())
		}
	})
}

func TestANewerGavelsRecordStopsThisOne(t *testing.T) {
	for _, c := range [][2]string{
		{"settings", `"format":3`}, {"tick", `"format":3`}, {"novelty", `"format":99,"versions":"x"`}, {"settings", `"format":2,"rules":99`},
	} {
		if _, err := applyControl(engine.Ledger(), 1, c[0], checksummed(c[1])); !errors.Is(err, aggregate.ErrUnsupported) {
			t.Errorf("%s on %s gives %v", c[1], c[0], err)
		}
	}
}

func TestRulesOneTakeForSettingsWhatTheFirstReleaseTook(t *testing.T) {
	for body, taken := range map[string]bool{
		`{"format":1}`: true, `{"format":1,"rules":2}`: true, `{"format":1,"rules":"x","pipeline":5}`: true,
		`{"format":1,"versions":"x"}`: false, `{"format":2}`: false, `{"versions":{"panel":1}}`: false,
	} {
		ledger := engine.Ledger()
		must(applyControl(ledger, 1, aggregate.RulebookToken, body))
		if (ledger.RulebookSequence() == 1) != taken || ledger.Rulebook().RulesVersion() != 1 {
			t.Errorf("%s leaves %+v in force", body, ledger.Rulebook())
		}
	}
}

func TestARulebookIsLoweredToWhatAnotherProgramHas(t *testing.T) {
	latest := aggregate.Rulebook{Format: 2, Rules: 2, Versions: map[string]int{"vote": 2, "panel": 2, "novel": 1}}
	old := latest.Within(aggregate.Rulebook{Versions: map[string]int{"vote": 1, "panel": 1, "gone": 1}})
	if got, want := string(must(json.Marshal(old))), `{"format":1,"versions":{"panel":1,"vote":1}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := latest.Within(aggregate.Rulebook{Rules: 3, Versions: map[string]int{"vote": 3, "panel": 2, "novel": 2}}); !reflect.DeepEqual(got, latest) {
		t.Errorf("beside a newer program, got %+v", got)
	}
}
