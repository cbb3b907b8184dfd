package arbitration_test

import (
	"fmt"
	"testing"

	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/events"
)

func TestValidationWordsOfBothVersions(t *testing.T) {
	for word, candidates := range map[string]int{"Approved.": 1, "passed": 1, "rejected": 0, "failed": 0} {
		opened := fmt.Sprintf(`{"items": [{"id": "a", "validation": %q}]}`, word)
		_, err := policytest.Try(t, policytest.Version(t, arbitration.New(), 1), opened)
		policytest.Refused(t, err, events.Invalid, "use approved or blocked")
		if pending := policytest.Open(t, arbitration.New(), opened).Status().Pending; len(pending) != candidates {
			t.Errorf("%q leaves %v to be scored", word, pending)
		}
	}
}

func TestAJudgeThatSendsAnErrorHasFailed(t *testing.T) {
	r := policytest.Open(t, arbitration.New(), `{"items": [{"id": "a"}]}`)
	r.Vote("a", `{"verdict": "ERROR"}`)
	if d := r.Status().Decision; d == nil || d.Gate != events.GateNone || d.Judges[0].Status != events.Failed {
		t.Errorf("got %+v", d)
	}
}
