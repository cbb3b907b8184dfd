package vote_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

// under sends votes, which are parted by "/". A vote is a label, or a word and a score parted by "=".
func under(t *testing.T, version int, params, votes string) (*events.Decision, vote.Detail) {
	t.Helper()
	fields := strings.Split(votes, "/")
	r := policytest.Open(t, policytest.Version(t, vote.New(), version), fmt.Sprintf(`{"size": %d, "params": {%s}}`, len(fields), params))
	for i, field := range fields {
		word, score, scored := strings.Cut(field, "=")
		if !scored {
			score = "null"
		}
		// A refused verdict leaves its seat empty, which the gate shows.
		_ = r.Try(string(rune('a'+i)), policytest.Parse[events.Verdict](t, fmt.Sprintf(`{"verdict": %q, "score": %s}`, word, score)))
	}
	return policytest.Decide[vote.Detail](r)
}

func TestGatesOfBothVersions(t *testing.T) {
	const (
		safety = `"method": "bayes", "labels": ["safe", "unsafe"], "others": {"safe": [0.8, 0.2], "unsafe": [0.2, 0.8]}`
		bits   = `"method": "bayes", "labels": ["0", "1"], "others": {"0": [0.8, 0.2], "1": [0.2, 0.8]}`
		pets   = `"method": "bayes", "labels": ["cat", "dog"], "others": {"cat": [0.8, 0.2], "dog": [0.2, 0.8]}`
		mixed  = `"method": "bayes", "labels": ["true", "mixed"], "others": {"true": [0.8, 0.2], "mixed": [0.2, 0.8]}`
	)
	for _, c := range []struct{ params, votes, was, is string }{
		{``, "unsafe/unsafe/safe", "pass", "fail"},
		{``, "NOT APPROVED/not approved/Not approved.", "pass", "fail"},
		{``, "request_changes/request_changes/approve", "pass", "fail"},
		{``, "toxic/incorrect/needs work", "none", "fail"},
		{``, "approve/approve/reject/rejected/no", "pass", "fail"},
		{``, "approve/Approve./LGTM", "none", "pass"},
		{``, "approve/LGTM/reject", "none", "pass"},
		{``, "concerns/concerns/block", "pass", "pass"},
		{``, "No, it is off/No, it is off/yes", "pass", "fail"},
		{``, "yes, this must be blocked", "pass", "fail"},
		{``, "the answer is wrong", "pass", "fail"},
		{``, "does not compile", "pass", "fail"},
		{``, "approve | reject", "pass", "fail"},
		{``, "yes/yes/this is incorrect/it fails the spec/never merge this", "pass", "fail"},
		{``, "yes/yes/yes/no/this is incorrect", "pass", "pass"},
		{``, "0/0/1", "pass", "fail"},
		{``, "0.0/0/1.0", "none", "fail"},
		{``, "1/1/0", "pass", "pass"},
		{``, "n/n/y", "pass", "fail"},
		{``, "0/0/2", "pass", "pass"},
		{``, "0/0/1/maybe", "pass", "fail"},
		{``, "0/0/1/0.5", "pass", "fail"},
		{``, "tie/tie/1", "pass", "pass"},
		{``, "F/F/T", "pass", "fail"},
		{``, "F/F/M", "pass", "pass"},
		{``, "inconsistent/inconsistent", "pass", "fail"},
		{``, "biased/not met/FALSCH", "none", "fail"},
		{``, "unbiased/unbiased/biased", "pass", "pass"},
		{``, "no_violation/no_violation/violation", "pass", "pass"},
		{``, "[[PASS]]/[[PASS]]/[[FAIL]]", "pass", "pass"},
		{``, "Yes, the answer is correct./Yes, the answer is correct./no", "pass", "pass"},
		{``, "yes, it is wrong", "pass", "fail"},
		{``, "RateLimitError: 429/RateLimitError: 429/yes", "pass", "none"},
		{``, "TypeError/TypeError/KeyError", "pass", "pass"},
		{``, "ERROR/ERROR/fail", "pass", "none"},
		{``, "Error: rate limit/Error: rate limit/yes", "pass", "none"},
		{``, "NaN/yes/yes", "pass", "pass"},
		{``, "unsure/unsure/unsure", "pass", "none"},
		{``, "made up/made up/pass", "pass", "fail"},
		{``, "http 500/http 500/fail", "pass", "fail"},
		{``, "cat/cat/dog", "pass", "pass"},
		{``, "not spam/not spam/spam", "pass", "pass"},
		{``, "model a is better/model a is better/tie", "pass", "pass"},
		{``, "c/c++", "none", "none"},
		{`"weights": {"c": 0}`, "cat/cat/yes", "pass", "pass"},
		{`"pass": ["none"]`, "none/none/toxic", "pass", "pass"},
		{`"pass": ["toxic"]`, "toxic/toxic/safe", "pass", "pass"},
		{`"pass": ["safe"]`, "Safe./Safe./unsafe", "fail", "pass"},
		{`"pass": ["safe"]`, "yes/yes/safe", "fail", "fail"},
		{`"pass": ["safe"]`, "safe/safe/unsafe/toxic/harmful", "pass", "fail"},
		{safety, "unsafe/unsafe/safe", "pass", "fail"},
		{safety, "safe/NOT SAFE/not safe", "pass", "fail"},
		{safety, "safe/ERROR/gibberish", "pass", "none"},
		{safety, "Safe./Safe./unsafe", "pass", "pass"},
		{bits, "0/0/1", "pass", "fail"},
		{bits, "1.0/1.0/0", "pass", "pass"},
		{pets, "dog/dog/cat", "pass", "pass"},
		{mixed, "mixed/mixed/mixed", "pass", "fail"},
		{`"method": "mean", "threshold": 5`, "error=10/timeout=10/=1", "pass", "none"},
		{`"method": "mean", "threshold": 5`, "reject=6/=7", "pass", "pass"},
		{`"method": "mean"`, "reject=1/reject=2/approve=9", "pass", "fail"},
		{`"method": "median"`, "=1/=2/=9", "pass", "pass"},
	} {
		was, _ := under(t, 1, c.params, c.votes)
		is, _ := under(t, 2, c.params, c.votes)
		if string(was.Gate) != c.was || string(is.Gate) != c.is {
			t.Errorf("%+v: got %s, and then %s because %s", c, was.Gate, is.Gate, is.Reason)
		}
	}
}

func TestAScoreOffTheScaleIsAFailedJudge(t *testing.T) {
	d, detail := under(t, 2, `"method": "mean", "threshold": 70, "scale": [0, 100]`, "=0/=100/=9e124")
	if d.Gate != events.GateFail || *detail.Score != 50 || d.Judges[2].Status != events.Failed || !strings.Contains(d.Judges[2].Summary, "off the scale from 0 to 100") {
		t.Errorf("got %s, %v and %+v", d.Gate, *detail.Score, d.Judges[2])
	}
	for params, want := range map[string]string{
		`"scale": [0, 1]`:                                    "params.scale is for scores",
		`"method": "mean", "scale": []`:                      "such as [0, 10]",
		`"method": "mean", "scale": [5, 1]`:                  "such as [0, 10]",
		`"method": "mean", "scale": [0, 1], "threshold": 70`: "off the scale",
	} {
		_, err := policytest.Try(t, vote.New(), `{"size": 3, "params": {`+params+`}}`)
		policytest.Refused(t, err, events.Invalid, want)
	}
	_, err := policytest.Try(t, policytest.Version(t, vote.New(), 1), `{"size": 3, "params": {"method": "mean", "scale": [0, 1]}}`)
	policytest.Refused(t, err, events.Invalid,
		`params.scale is not a setting of this policy; it has "method", "weights", "min_share", "pass", "threshold", "labels", "prior", "likelihoods", "others"`)
}

func TestWarnings(t *testing.T) {
	for _, c := range []struct{ params, votes, want string }{
		{``, "cat/cat/dog", "No pass list"},
		{`"pass": ["cat"]`, "cat/cat/dog", ""},
		{``, "yes/yes/failed", ""},
		{``, "passed/passed/failed", `"failed" means a judge that broke down`},
		{``, "passed/failed/failed", `"failed" means a judge that broke down`},
		{`"method": "mean"`, "=1", "No params.threshold"},
		{`"method": "mean", "threshold": 1`, "=1", ""},
		{`"method": "bayes", "labels": ["yes", "no"], "likelihoods": {"a": {"yes": [2, 1]}}`, "yes/no", "no row for the vote of b"},
	} {
		d, detail := under(t, 2, c.params, c.votes)
		warnings, shown := strings.Join(detail.Warnings, " "), d.Reason+strings.Join(d.NextSteps, " ")
		if (warnings == "") != (c.want == "") || !strings.Contains(warnings, c.want) || !strings.Contains(shown, warnings) {
			t.Errorf("%+v: got the warnings %q, and showed %q", c, warnings, shown)
		}
		if _, old := under(t, 1, c.params, c.votes); old.Warnings != nil {
			t.Errorf("%+v: version 1 warns", c)
		}
	}
}

func TestCertainNeverClosesTooEarly(t *testing.T) {
	labels := func(words ...string) (all []events.Verdict) {
		for _, word := range words {
			all = append(all, events.Verdict{Verdict: word})
		}
		return all
	}
	coming := labels("yes", "no", "it is wrong", "cat", "0")
	scores := []events.Verdict{{Score: new(0.0)}, {Score: new(10.0)}, {Score: new(10.0), Verdict: "reject"}}
	for _, c := range []struct {
		params       vote.Params
		sent, coming []events.Verdict
	}{
		{vote.Params{}, labels("yes", "yes", "lgtm", "no", "unsafe", "this is wrong"), coming},
		{vote.Params{}, labels("1", "0", "cat", "yes", "no", "no"), coming},
		{vote.Params{MinShare: 0.7}, labels("yes", "no", "cat"), coming},
		{vote.Params{Pass: []string{"cat"}}, labels("cat", "cat", "no", "this is wrong", "yes"), coming},
		{vote.Params{Method: vote.Mean, Threshold: new(5.0), Scale: []float64{0, 10}}, scores, scores},
		{vote.Params{Method: vote.Mean, Threshold: new(0.0), Scale: []float64{0, 10}}, scores, scores},
		{vote.Params{Method: vote.Median}, scores, scores},
	} {
		random, early := rand.New(rand.NewPCG(3, 4)), 0
		for range 150 {
			c.params.Weights = map[string]float64{}
			for _, judge := range []string{"a", "b", "c"} {
				c.params.Weights[judge] = []float64{0, 0.9, 1, 2}[random.IntN(4)]
			}
			h := policytest.Unfinished(random.IntN, false, c.sent)
			claimed, fixed := forecast(t, 2, c.params, h, c.coming)
			if claimed && !fixed {
				t.Fatalf("%+v closes too early with %+v", c.params, h.Seats)
			}
			if claimed && !h.Seats[len(h.Seats)-1].Heard {
				early++
			}
		}
		if early == 0 {
			t.Errorf("%+v never closes early", c.params)
		}
	}
}
