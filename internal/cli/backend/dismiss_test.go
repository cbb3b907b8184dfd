package backend

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
)

func TestOnlyOneFindingIsEverPicked(t *testing.T) {
	findings := []events.Point{{ID: "aa11", Title: "The key bb22 is in the log"}, {ID: "bb22", Title: "The key never expires"}}
	for name, want := range map[string]string{"BB22": "bb22", "never EXPIRES": "bb22", "the log": "aa11"} {
		if got, err := pickFinding(findings, name); err != nil || got.ID != want {
			t.Errorf("%q gave %q, %v; want %s", name, got.ID, err, want)
		}
	}
	for name, want := range map[string]string{"the key": "2 findings have the words", "aa1": "no finding has"} {
		if _, err := pickFinding(findings, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v; want %q", name, err, want)
		}
	}
}
