package main

import (
	"errors"
	"fmt"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// outcomes are what each review comes to, whichever release ends it.
var outcomes = map[string]string{
	"decided": "needs_revision by all", "superseded": "cancelled by cancelled", "successor": "approved by all",
	"synthesis": "approved by all", "arbitration": "selected by all", "following-up": "routed by all",
	"open": "no_decision by timeout", "night/whole": "decided by all", "night/half": "no_decision by timeout",
}

// This store is older than the script, and has no bundle.
func TestTheFirstStoreOpens(t *testing.T) {
	s := open(t, "testdata/format-1.zip")
	checkStore(t, s)
	deleteBucket(t, s)
	checkStore(t, s)
}

func checkStore(t *testing.T, s *inprocess.Service) {
	ctx, c := natstest.Context(t), s.Client
	if refusal, ok := errors.AsType[*events.Refusal](c.Submit(ctx, pipe, "decided", events.Verdict{Judge: "bo", Verdict: "approve"})); !ok || refusal.Code != events.Late {
		t.Errorf("a verdict for the decided review: %v", refusal)
	}
	for review, want := range outcomes {
		d := natstest.Must(c.WaitStanding(ctx, pipe, review))(t).Decision
		if got := fmt.Sprint(d.Outcome, " by ", d.Trigger); got != want {
			t.Errorf("%s is %s, want %s", review, got, want)
		}
		natstest.Eventually(t, func() error {
			shown, err := s.Reader.Show(ctx, pipe, review)
			if err == nil && (shown.Decision == nil || shown.Decision.EvidenceDigest != d.EvidenceDigest) {
				err = fmt.Errorf("%s is shown as %+v", review, shown.Decision)
			}
			return err
		})
	}
	if standing := natstest.Must(c.WaitStanding(ctx, pipe, "decided"))(t); standing.Gate() != events.GatePass {
		t.Error("the override is lost")
	}
	if latest := natstest.Must(c.Latest(ctx, pipe, "superseded"))(t); latest != "successor" {
		t.Errorf("the latest attempt is %s", latest)
	}
	if closed := natstest.Must(c.WaitClosed(ctx, pipe, "following-up"))(t); closed.Items[0].Status != "deferred" {
		t.Errorf("the follow-up ended with %+v", closed.Items)
	}
	if batch := natstest.Must(c.WaitBatch(ctx, pipe, "night"))(t); batch.Decided != 2 || batch.Gates[events.GatePass] != 1 {
		t.Errorf("the batch ended with %+v", batch)
	}
	if replay := natstest.Must(audit.Service(ctx, s.Conn, "", audit.Options{Engine: s.Engine}))(t); replay.Same != len(outcomes) || replay.Problems != 0 || replay.Overrides != 1 {
		t.Errorf("replay finds %+v", replay)
	}
}
