package audit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// worded is a policy version that calls one member of its detail prose.
type worded struct {
	aggregate.Policy
	version int
	prose   string
}

func (w worded) Describe() aggregate.Description {
	return aggregate.Description{Name: "own", Version: w.version, Wording: []string{w.prose}}
}

func TestADecisionsOwnVersionSaysWhatIsProse(t *testing.T) {
	both := aggregate.New(worded{version: 1, prose: "remark"}, worded{version: 2, prose: "grade"})
	for version, want := range map[int]string{1: `"detail":{"grade":"B"}`, 2: `"detail":{"remark":"Fine."}`} {
		data := fmt.Appendf(nil, `{"policy":"own","policy_version":%d,"detail":{"grade":"B","remark":"Fine."}}`, version)
		if got := string(must(figuresIn(both, events.Event{Type: events.TypeDecision, Data: data}))); !strings.Contains(got, want) {
			t.Errorf("version %d compares %s, want %s", version, got, want)
		}
	}
}
