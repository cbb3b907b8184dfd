package synthesis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
)

func TestTheBarAdjustsSecurityFindings(t *testing.T) {
	for _, c := range []struct {
		bar, finding, outcome string
		priority              events.Level
	}{
		{"standard", `"title": "Open bucket", "category": "security", "severity": "high"`, synthesis.ConditionalApproval, events.High},
		{"production", `"title": "Open bucket", "category": "Security", "severity": "high"`, synthesis.Blocked, events.Critical},
		{"production", `"title": "SQL injection in search", "severity": "high"`, synthesis.Blocked, events.Critical},
		{"production", `"title": "Open bucket", "category": "security", "severity": "medium"`, synthesis.Approved, events.Medium},
		{"production", `"title": "Slow security scan", "category": "performance", "severity": "high"`, synthesis.ConditionalApproval, events.High},
		{"prototype", `"title": "Open bucket", "category": "security", "severity": "critical"`, synthesis.Approved, events.Medium},
		{"prototype", `"title": "Open bucket", "category": "security", "severity": "high", "structural": true`, synthesis.Approved, events.Medium},
		{"prototype", `"title": "Open bucket", "category": "security", "severity": "low"`, synthesis.Approved, events.Low},
		{"prototype", `"title": "Drops the table", "severity": "critical"`, synthesis.Blocked, events.Critical},
	} {
		// The aims would set the production bar, but the param outranks them.
		r := newCommittee(t, `, "bar": "`+c.bar+`"`, `, "context": {"aims": "Make it production-ready."}`,
			votes{"backend": `{"verdict": "block", "findings": [{` + c.finding + `}]}`})
		if d, _ := policytest.Decide[synthesis.Detail](r); d.Outcome != c.outcome || d.Findings[0].Priority != c.priority {
			t.Errorf("%+v: got %s, %s", c, d.Outcome, d.Findings[0].Priority)
		}
	}
}

func TestTheGoalSetsTheBar(t *testing.T) {
	for want, all := range map[synthesis.Bar][]string{
		synthesis.Production: {
			"A production-ready billing service.",
			"# Aims\r\n\r\n## Goal\r\nShip a **Production Ready** importer.\r\n\r\n## Non-goals\r\n- A throwaway prototype",
			"Goal: replace the throwaway prototype with a production-grade service.",
			"This is not a throwaway prototype. It must be production-ready.",
			"## Goal\nA production-ready API with no downtime.",
		},
		synthesis.Prototype: {
			"## Goal\nA throwaway prototype, with no users.",
			"Not production-ready, just a weekend prototype.",
			"**Goal:** a disposable proof of concept\n\n**Later:** production-ready packaging",
		},
		synthesis.Standard: {
			"", "Export invoices.", "A prototype of the production line.", "Is it production-ready?",
			"It does not need to be production-ready.", "It needn’t be production-ready.",
			"Production-ready deployment is out of scope.", "Non-goal: production-ready.",
			"## Goal\nExport invoices.\n## Non-goals\n### Hosting\n- Production-ready deployment",
			"Export invoices.\n\nNon-goals:\n- Production-ready deployment",
			"This is no throwaway prototype.", "A throwaway prototype. A production-ready service.",
		},
	} {
		for _, aims := range all {
			_, detail := policytest.Decide[synthesis.Detail](newCommittee(t, "", fmt.Sprintf(`, "context": {"aims": %q}`, aims), nil))
			if detail.Bar != want || (detail.BarQuote == "") != (want == synthesis.Standard) || !strings.Contains(aims, detail.BarQuote) {
				t.Errorf("%q: got %s, quoting %q; want %s", aims, detail.Bar, detail.BarQuote, want)
			}
		}
	}
}
