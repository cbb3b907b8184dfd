package codereview_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/events"
)

const verify = changes + `,"params":{"verify":true}`

// doubtful has a blocking finding, an unconfirmed one, and one out of scope.
func doubtful(t *testing.T) *policytest.Review {
	t.Helper()
	verdict := says("reject", finding(race, "high", "shop/cart.go:13"), finding(leak, "medium", "shop/cart.go:10"), finding("Old debt", "high", "b.go:1"))
	return hear(t, verify, verdict, approve, approve, approve, approve)
}

// answer gives the waiting request's items these choices, in order. It passes over an empty one.
func answer(r *policytest.Review, choices ...string) error {
	request := r.Status().Request
	a := &events.Answer{Request: request.Request, By: "checker", Items: map[string]events.Choice{}}
	for i, choice := range choices {
		if choice != "" {
			a.Items[request.Items[i].Item.ID] = events.Choice{Choice: choice, Reasoning: "I read it"}
		}
	}
	return r.Try("verifier", a)
}

func TestTheVerifierSeesTheCode(t *testing.T) {
	request := doubtful(t).Status().Request
	if request.Role != events.RoleVerifier || len(request.Items) != 2 {
		t.Fatalf("got %+v, want two items for the verifier", request)
	}
	var claim codereview.Claim
	if err := json.Unmarshal(request.Items[0].Item.Fields, &claim); err != nil {
		t.Fatal(err)
	}
	want := codereview.Claim{Title: race, Severity: events.High, Path: "shop/cart.go", Line: 13, Blocking: true, Code: "10  a\n11  b\n12  c\n13+ d\n14  e\n15  f\n16  g\n"}
	if claim != want {
		t.Errorf("got %+v, want %+v", claim, want)
	}
}

func TestOnlyAnAnswerChangesAStanding(t *testing.T) {
	const unchanged = "changes_requested reported/high! unconfirmed/medium out_of_scope/high"
	for name, c := range map[string]struct {
		act     func(*policytest.Review) error
		want    string
		problem bool
	}{
		"answers": {func(r *policytest.Review) error { return answer(r, "refute", "confirm") }, "commented reported/medium refuted/high out_of_scope/high", false},
		"unsure":  {func(r *policytest.Review) error { return answer(r, "unsure", "unsure") }, unchanged, false},
		"silence": {func(*policytest.Review) error { return nil }, unchanged, true},
		"half":    {func(r *policytest.Review) error { return answer(r, "", "refute") }, "changes_requested reported/high! refuted/medium out_of_scope/high", true},
		"failure": {func(r *policytest.Review) error {
			return r.Try("verifier", &events.Answer{Request: r.Status().Request.Request, Error: "out of credit"})
		}, unchanged, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := doubtful(t)
			if err := c.act(r); err != nil {
				t.Fatal(err)
			}
			d, detail := policytest.Decide[codereview.Detail](r)
			if got := gist(d); got != c.want || (detail.Verification.Problem != "") != c.problem {
				t.Errorf("got %q with %+v, want %q", got, detail.Verification, c.want)
			}
		})
	}
}

func TestABadAnswerChangesNothing(t *testing.T) {
	r := doubtful(t)
	policytest.Refused(t, answer(r, "refute", "maybe"), events.Invalid, "use confirm, refute or unsure")
	policytest.Refused(t, answer(r), events.Invalid, "items is missing")
	stray := &events.Answer{Request: r.Status().Request.Request, Items: map[string]events.Choice{"x": {Choice: "refute"}}}
	policytest.Refused(t, r.Try("verifier", stray), events.Invalid, "does not ask about")
	if err := answer(r, "confirm"); err != nil {
		t.Fatal(err)
	}
	policytest.Refused(t, answer(r, "refute"), events.Late, "has its answer")
	if d, _ := policytest.Decide[codereview.Detail](r); d.Gate != events.GateFail || d.Findings[0].Why != "Confirmed by checker: I read it." {
		t.Errorf("got %s, and %+v", d.Gate, d.Findings[0])
	}
}

func TestNothingToVerifyAsksNobody(t *testing.T) {
	if d := hear(t, verify, approve).Status().Decision; d == nil || d.Gate != events.GatePass {
		t.Errorf("got %+v, want a pass at once", d)
	}
}

func TestFindingsPastTheVerifiersLimitStillBlock(t *testing.T) {
	var findings []string
	for i := range 101 {
		findings = append(findings, finding(fmt.Sprint("Fault ", i), "high", fmt.Sprintf("f%d.go:1", i)))
	}
	r := hear(t, `"params":{"verify":true}`, says("reject", findings...))
	for r.Status().Decision == nil {
		if err := answer(r, strings.Fields(strings.Repeat("refute ", len(r.Status().Request.Items)))...); err != nil {
			t.Fatal(err)
		}
	}
	if d, detail := policytest.Decide[codereview.Detail](r); d.Gate != events.GateFail || detail.Counts.Refuted != 100 || detail.Counts.Blocking != 1 {
		t.Errorf("got %s with %+v", d.Gate, detail.Counts)
	}
}
