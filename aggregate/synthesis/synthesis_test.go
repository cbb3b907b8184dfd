package synthesis_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
)

var seats = []string{"peer", "peer2", "backend", "security", "architect", "pm"}

// votes gives verdicts by judge. Whoever is left out approves, and "" stays silent.
type votes map[string]string

// convene opens a committee of two peers, two specialists and two leads, with more params and members if given.
func newCommittee(t *testing.T, params, members string, given votes) *policytest.Review {
	t.Helper()
	judges, _ := json.Marshal(seats)
	r := policytest.Open(t, synthesis.New(), fmt.Sprintf(
		`{"judges": %s, "params": {"stages": {"peer": 1, "peer2": 1, "Architect": 3, "pm": 3}%s}%s}`, judges, params, members))
	for _, judge := range seats {
		if verdict, ok := given[judge]; !ok {
			r.Vote(judge, `{"verdict": "approve"}`)
		} else if verdict != "" {
			r.Vote(judge, verdict)
		}
	}
	return r
}

func decide(t *testing.T, given votes) (*events.Decision, synthesis.Detail) {
	t.Helper()
	return policytest.Decide[synthesis.Detail](newCommittee(t, "", "", given))
}

// with returns a verdict that has a finding of each severity. "structural" is a high one that takes a rewrite.
func with(verdict string, severities ...string) string {
	findings := make([]string, len(severities))
	for i, severity := range severities {
		findings[i] = fmt.Sprintf(`{"title": "Queue %d drops jobs", "severity": %q, "structural": %t}`,
			i, strings.Replace(severity, "structural", "high", 1), severity == "structural")
	}
	return fmt.Sprintf(`{"verdict": %q, "findings": [%s]}`, verdict, strings.Join(findings, ","))
}

func graded(grade float64) string {
	return fmt.Sprintf(`{"verdict": "approve", "aim_score": %v}`, grade)
}

func TestOutcomes(t *testing.T) {
	const approved, conditional, blocked = synthesis.Approved, synthesis.ConditionalApproval, synthesis.Blocked
	gates := map[string]events.Gate{approved: events.GatePass, conditional: events.GatePass, blocked: events.GateFail, events.OutcomeNoDecision: events.GateNone}
	for name, c := range map[string]struct {
		votes           votes
		outcome, reason string
	}{
		"clean":                   {nil, approved, "every seat voted"},
		"an approver's critical":  {votes{"peer": with("approve", "critical")}, blocked, "1 critical finding (peer)"},
		"one backed block":        {votes{"backend": with("block", "high")}, conditional, "a backed block (backend)"},
		"two backed blocks":       {votes{"peer": with("block"), "peer2": with("block", "", "low")}, blocked, "2 backed blocks"},
		"a lead's block":          {votes{"architect": with("block", "high")}, blocked, "a lead's backed block (architect)"},
		"a lead's unbacked block": {votes{"architect": with("block", "medium", "low")}, approved, "architect counts as concerns"},
		"unbacked and a concern":  {votes{"architect": with("block", "low"), "backend": with("concerns")}, conditional, "more than one judge"},
		"one senior concern":      {votes{"peer": with("concerns"), "peer2": with("concerns"), "pm": with("concerns")}, approved, ""},
		"structural":              {votes{"peer": with("approve", "structural")}, blocked, "structural rewrite"},
		"structural but medium":   {votes{"pm": `{"verdict": "approve", "findings": [{"title": "x", "severity": "medium", "structural": true}]}`}, approved, ""},
		"two highs":               {votes{"peer": with("approve", "high", "high")}, approved, ""},
		"three highs that merge":  {votes{"peer": with("approve", "high"), "peer2": with("approve", "high"), "pm": with("approve", "high")}, conditional, "3 high"},
		"aim 4":                   {votes{"pm": graded(4)}, blocked, "aim grade of 4/10"},
		"aim 4.5":                 {votes{"pm": graded(4.5)}, conditional, "aim grade of 4.5/10"},
		"aim 6.9":                 {votes{"pm": graded(6.9)}, conditional, ""},
		"aim 7":                   {votes{"pm": graded(7)}, approved, ""},
		"the lowest aim, 0":       {votes{"pm": graded(9), "peer": graded(0)}, blocked, "0/10 (peer)"},
		"aim in the reasoning":    {votes{"pm": `{"verdict": "approve", "reasoning": "**Aim alignment:** 3/10. Off course."}`}, blocked, "3/10"},
		"aim not at the start":    {votes{"pm": `{"verdict": "approve", "reasoning": "Last time: Aim alignment: 3/10."}`}, approved, ""},
		"a silent seat":           {votes{"security": ""}, conditional, "No vote from security."},
		"a failed judge's words":  {votes{"peer": with("failed", "critical")}, conditional, "1 seat without a vote"},
		"one lead is enough":      {votes{"pm": with("abstain")}, conditional, ""},
		"no lead":                 {votes{"pm": "", "architect": with("failed"), "peer": with("block", "critical")}, events.OutcomeNoDecision, "lead's vote"},
		"below the quorum":        {votes{"peer": "", "peer2": "", "backend": ""}, events.OutcomeNoDecision, "quorum is 4"},
		"params outrank a stage":  {votes{"peer": `{"verdict": "block", "stage": 3}`}, conditional, ""},
		"a verdict's own stage":   {votes{"backend": `{"verdict": "block", "stage": 3}`}, blocked, "a lead's"},
	} {
		d, detail := decide(t, c.votes)
		if d.Outcome != c.outcome || d.Gate != gates[c.outcome] || !strings.Contains(d.Reason, c.reason) {
			t.Errorf("%s: got %s, gate %s, %q; want %s, %q", name, d.Outcome, d.Gate, d.Reason, c.outcome, c.reason)
		}
		if (detail.Score == nil) != (c.outcome == events.OutcomeNoDecision) {
			t.Errorf("%s: the score is %v", name, detail.Score)
		}
	}
}

func TestTexts(t *testing.T) {
	given := votes{
		"peer": `{"verdict": "approve", "reasoning": "Otherwise the names are clear. The tests are not good. All else is clean."}`,
		"backend": `{"verdict": "block", "reasoning": "The export can run twice.", "strengths": ["Streams its rows"], "findings": [
			{"title": "Two exports can run at once", "severity": "high", "suggestion": "Take a lock. Release it on failure."},
			{"title": "The temporary file is closed correctly but never deleted", "severity": "low"}]}`,
		"pm":       `{"verdict": "concerns", "reasoning": "Nobody asked for XML.", "findings": [{"title": "XML is out of scope", "severity": "medium"}]}`,
		"security": "",
	}
	d, detail := decide(t, given)
	for name, c := range map[string]struct{ got, want []string }{
		"good":        {detail.WhatIsGood, []string{"Streams its rows (backend)", "the names are clear (peer)", "closed correctly (backend)"}},
		"concerning":  {detail.WhatIsConcerning, []string{"Two exports", "XML", "temporary file"}},
		"limitations": {detail.Limitations, []string{"security gave no vote"}},
		"next steps":  {d.NextSteps, []string{"backend on the gravest finding: Take a lock.", "missing view (security)", "go ahead"}},
	} {
		if !slices.EqualFunc(c.got, c.want, strings.Contains) {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
	if len(detail.KeyQuotes) != 3 || detail.KeyQuotes[0].Judge != "backend" {
		t.Errorf("got the quotes %+v, want three with the blocker's first", detail.KeyQuotes)
	}
	for _, q := range detail.KeyQuotes {
		if !strings.Contains(given[q.Judge], q.Quote) {
			t.Errorf("%+v is not word for word", q)
		}
	}
	if !strings.Contains(detail.ExecutiveSummary, "3 findings: 1 high, 1 medium and 1 low") || !d.Findings[0].MustFix || d.Findings[1].MustFix {
		t.Errorf("got %q with %+v", detail.ExecutiveSummary, d.Findings)
	}
}

func TestNoSecurityReviewerIsALimitation(t *testing.T) {
	r := policytest.Open(t, synthesis.New(), `{"judges": ["secretary"]}`)
	r.Vote("secretary", with("approve"))
	d, detail := policytest.Decide[synthesis.Detail](r)
	if d.Outcome != synthesis.Approved || len(d.Findings) > 0 || !slices.Equal(detail.Limitations, []string{"No security reviewer was seated."}) {
		t.Errorf("got %s with %+v and %q", d.Outcome, d.Findings, detail.Limitations)
	}
}

func TestRefusals(t *testing.T) {
	for members, want := range map[string]string{
		`"params": {"bar": "high"}`:              "production, standard or prototype",
		`"params": {"stages": {"a": 4}}`:         "params.stages.a is 4",
		`"params": {"stages": {"a": 1, "A": 2}}`: "twice",
		`"params": {"request_timeout": "1ms"}`:   "request_timeout",
		`"params": {"synthesiser": true}`:        "not a setting",
		`"close": "certain"`:                     "certain",
	} {
		_, err := policytest.Try(t, synthesis.New(), `{"size": 2, `+members+`}`)
		policytest.Refused(t, err, events.Invalid, want)
	}
	r := policytest.Open(t, synthesis.New(), `{"size": 2}`)
	for want, verdict := range map[string]*events.Verdict{
		"approve, concerns or block": {Verdict: "maybe"},
		"stage":                      {Verdict: "approve", Stage: 4},
		"score is 11":                {Verdict: "approve", Score: new(11.0)},
		"aim_score is -1":            {Verdict: "approve", AimScore: new(-1.0)},
	} {
		policytest.Refused(t, r.Try("a", verdict), events.Invalid, want)
	}
}
