package access_test

import (
	"testing"

	"github.com/gavel/gavel/internal/audit"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestAnAuditorsCredentialIsEnoughToReplay(t *testing.T) {
	s := newSite(t)
	for _, selection := range []audit.Selection{{}, {Pipeline: "theirs"}, {Pipeline: "theirs", Review: "secret"}} {
		if summary := natstest.Must(audit.Service(s.ctx, s.connect("audit"), "", audit.Options{Engine: s.Engine, Selection: selection}))(t); summary.Same != 1 {
			t.Errorf("%s: %+v", selection, summary)
		}
	}
}
