package vote_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

const bayesXY = `"method": "bayes", "labels": ["X", "y"], `

func TestBayes(t *testing.T) {
	const none = "no_decision none  0"
	for _, c := range [][3]string{
		{`"others": {"x": [3, 1], "y": [1, 3]}`, "x x y", "decided pass x 0.75"},
		{`"others": {"x": [3, 1]}, "likelihoods": {"A": {"X": [1, 9]}}`, "x x", "decided pass y 0.75"},
		{`"others": {"x": [3, 1]}, "likelihoods": {"a": {"y": [1, 9]}}`, "x", "decided pass x 0.75"},
		{`"others": {"x": [3, 1]}, "prior": [0.1, 0.9], "pass": ["x"]`, "x", "decided fail y 0.75"},
		{`"others": {"x": [0.6, 0.3]}, "prior": [0.1, 0.2]`, "x", none},
		{`"others": {"x": [3, 1]}, "min_share": 0.8`, "x", none},
		{`"others": {"x": [3, 1]}, "prior": [9, 1]`, "z z", none},
		{`"others": {"x": [3, 1]}`, "x failed failed", none},
	} {
		d, detail := decide(t, bayesXY+c[0], c[1])
		if got := fmt.Sprintf("%s %s %s %v", d.Outcome, d.Gate, detail.Label, detail.Share); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestBayesScoresAVoteAsTheParamsSpellIt(t *testing.T) {
	r := policytest.Open(t, vote.New(), `{"size": 1, "params": {"method": "bayes", "labels": ["safe", "unsafe"], "others": {"safe": [3, 1]}}}`)
	if got, answer := r.Status().Rules.(aggregate.Scorer).Vote(&events.Verdict{Verdict: "LGTM"}, "safe"); got != "safe" || answer != "safe" {
		t.Errorf("got the vote %q and the answer %q", got, answer)
	}
}

func TestBayesRefusals(t *testing.T) {
	for params, want := range map[string]string{
		`"labels": ["x", "y"]`: "for the method bayes",
		`"method": "bayes"`:    "needs two params.labels",
		`"method": "bayes", "labels": ["x", "X"], "others": {"x": [1, 2]}`: "params.labels[1]",
		bayesXY + `"others": {"x": [1]}`:                                   "params.others.x must have",
		bayesXY + `"others": {"x": [1, 2]}, "prior": [0, 1]`:               "params.prior must have",
		bayesXY + `"others": {"x": [1, 2]}, "weights": {"a": 2}`:           "params.weights does not go",
		bayesXY + `"likelihoods": {"a": {"x": [1, -2]}}`:                   "params.likelihoods.a.x must have",
		bayesXY + `"likelihoods": {"a": {}, "A": {}}`:                      "twice",
	} {
		_, err := policytest.Try(t, vote.New(), `{"size": 3, "params": {`+params+`}}`)
		policytest.Refused(t, err, events.Invalid, want)
	}
}

func TestBayesIsCertainOnlyWhenEveryEndingAgrees(t *testing.T) {
	random, policy, early := rand.New(rand.NewPCG(1, 2)), vote.New(), 0
	votes := []events.Verdict{{Verdict: "x"}, {Verdict: "y"}, {Verdict: "z"}}
	table := func() vote.Likelihoods {
		rows := vote.Likelihoods{}
		for _, v := range votes {
			rows[v.Verdict] = []float64{float64(1 + random.IntN(9)), float64(1 + random.IntN(4)), float64(1 + random.IntN(4))}
		}
		return rows
	}
	for range 300 {
		raw, _ := json.Marshal(vote.Params{
			Method: vote.Bayes, Labels: []string{"x", "y", "z"}, MinShare: 0.7 * float64(random.IntN(2)),
			Likelihoods: map[string]vote.Likelihoods{"a": table(), "c": table(), "x": table()}, Others: table(),
		})
		rules, err := policy.Open(aggregate.Brief{Settings: events.Settings{Params: raw}})
		if err != nil {
			t.Fatal(err)
		}
		h := policytest.Unfinished(random.IntN, random.IntN(3) == 0, votes)
		if !rules.(aggregate.Forecaster).Certain(h) {
			continue
		}
		early++
		now := rules.Decide(h).Detail.(vote.Detail).Label
		for ending := range policytest.Endings(h, []string{"b", "c", "x", "p", "q", "r"}, votes) {
			if then := rules.Decide(ending).Detail.(vote.Detail).Label; then != now {
				t.Fatalf("%s is certain of %q with %+v, but %q can win", raw, now, h.Seats, then)
			}
		}
	}
	if early < 10 {
		t.Errorf("only %d of 300 reviews closed early", early)
	}
}
