package vote_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

// decide sends the votes, which are labels or scores, as the judges a, b, c and so on.
func decide(t *testing.T, params, votes string) (*events.Decision, vote.Detail) {
	t.Helper()
	fields := strings.Fields(votes)
	r := policytest.Open(t, vote.New(), fmt.Sprintf(`{"size": %d, "params": {%s}}`, len(fields), params))
	for i, field := range fields {
		verdict := events.Verdict{Verdict: field}
		if score, err := strconv.ParseFloat(field, 64); err == nil {
			verdict = events.Verdict{Score: &score}
		}
		r.Send(string(rune('a'+i)), &verdict)
	}
	return policytest.Decide[vote.Detail](r)
}

func TestPlurality(t *testing.T) {
	const none = "no_decision none  0"
	for _, c := range [][3]string{
		{``, "x Y y z", "decided pass y 0.5"},
		{``, "x y", none},
		{``, "x failed abstain", none},
		{``, "x x abstain", "decided pass x 1"},
		{``, "FALSE false true", "decided fail false 0.6666666666666666"},
		{`"pass": [" No "]`, "no", "decided pass no 1"},
		{`"pass": ["safe"]`, "yes", "decided fail yes 1"},
		{`"pass": []`, "yes", "decided fail yes 1"},
		{`"min_share": 0.6`, "x x x y y", "decided pass x 0.6"},
		{`"min_share": "0.61"`, "x x x y y", none},
		{`"weights": {"A": 3, "nobody": 9}`, "x y y", "decided pass x 0.6"},
		{`"weights": {"a": 0.1, "b": 0.2, "c": 0.3}`, "x x y", none},
		{`"weights": {"a": 0.1, "b": 0.7, "c": 0.2}, "min_share": 0.8`, "x x y", "decided pass x 0.8"},
		{`"weights": {"a": 0, "b": 0}`, "x x y", "decided pass y 1"},
		{`"weights": {"a": 0}`, "x", none},
	} {
		d, detail := decide(t, c[0], c[1])
		if got := fmt.Sprintf("%s %s %s %v", d.Outcome, d.Gate, detail.Label, detail.Share); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestATieIsExplained(t *testing.T) {
	d, detail := decide(t, `"weights": {"b": 2}`, "y x y z")
	want := []vote.Label{
		{Label: "x", Weight: 2, Share: 0.4, Judges: []string{"b"}},
		{Label: "y", Weight: 2, Share: 0.4, Judges: []string{"a", "c"}},
		{Label: "z", Weight: 1, Share: 0.2, Judges: []string{"d"}},
	}
	if !reflect.DeepEqual(detail.Labels, want) || d.Reason != `The vote is tied between "x" and "y".` {
		t.Errorf("got %+v because %q", detail.Labels, d.Reason)
	}
}

func TestScores(t *testing.T) {
	for _, c := range [][3]string{
		{`"method": "mean"`, "0 0", "pass 0"},
		{`"method": "MEAN", "threshold": 0.4`, "0.1 0.7", "pass 0.4"},
		{`"method": "mean", "threshold": 0`, "-3 1 failed", "fail -1"},
		{`"method": "mean", "weights": {"a": 3}`, "2 10", "pass 4"},
		{`"method": "mean", "weights": {"a": 0}`, "2", "none"},
		{`"method": "median", "threshold": 7`, "9 2 7", "pass 7"},
		{`"method": "median", "threshold": 7`, "9 2 7 6", "fail 6.5"},
		{`"method": "median", "weights": {"b": 0}`, "2 3 8", "pass 5"},
		{`"method": "median"`, "5 failed failed", "none"},
	} {
		d, detail := decide(t, c[0], c[1])
		got := string(d.Gate)
		if detail.Score != nil {
			got += fmt.Sprint(" ", *detail.Score)
		}
		if got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for params, want := range map[string]string{
		`"method": "mode"`:                 "params.method",
		`"min_share": 60`:                  "params.min_share",
		`"weights": {"a": -1}`:             "params.weights.a",
		`"weights": {"a": "heavy"}`:        "params.weights.a must be a number",
		`"weights": {"a": 1, "A": 2}`:      "twice",
		`"pass": [""]`:                     "params.pass",
		`"threshold": 7`:                   "params.threshold is for scores",
		`"method": "mean", "pass": ["ok"]`: "use params.threshold",
	} {
		_, err := policytest.Try(t, vote.New(), `{"size": 3, "params": {`+params+`}}`)
		policytest.Refused(t, err, events.Invalid, want)
	}
	labels := policytest.Open(t, vote.New(), `{"size": 3}`)
	policytest.Refused(t, labels.Try("a", &events.Verdict{Score: new(1.0)}), events.Invalid, "verdict is missing")
	scores := policytest.Open(t, vote.New(), `{"size": 3, "params": {"method": "mean"}}`)
	policytest.Refused(t, scores.Try("a", &events.Verdict{Verdict: "yes"}), events.Invalid, "score is missing")
}

func TestCertainAgreesWithEveryEndingUnderVersion1(t *testing.T) {
	labels := []events.Verdict{{Verdict: "x"}, {Verdict: "y"}, {Verdict: "z"}}
	scores := []events.Verdict{{Score: new(2.0)}, {Score: new(5.0)}, {Score: new(8.0)}}
	extremes := []events.Verdict{{Score: new(-1e6)}, {Score: new(1e6)}}
	for _, c := range []struct {
		params       vote.Params
		sent, coming []events.Verdict
	}{
		{vote.Params{}, labels, labels},
		{vote.Params{MinShare: 0.75}, labels, labels},
		{vote.Params{Method: vote.Median, Threshold: new(5.0)}, scores, extremes},
		{vote.Params{Method: vote.Median}, scores, extremes},
		{vote.Params{Method: vote.Mean, Threshold: new(5.0)}, scores, extremes},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			c.params.Weights = map[string]float64{}
			for _, judge := range []string{"a", "b", "c", "x"} {
				c.params.Weights[judge] = []float64{0, 0.1, 0.9, 1, 2}[random.IntN(5)]
			}
			h := policytest.Unfinished(random.IntN, random.IntN(3) == 0, c.sent)
			if claimed, fixed := forecast(t, 1, c.params, h, c.coming); claimed != fixed {
				t.Fatalf("%+v with %+v: got %v, want %v", c.params, h.Seats, claimed, fixed)
			}
		}
	}
}

// forecast returns whether the rules claim to be certain, and whether every ending does give the same result.
func forecast(t *testing.T, version int, params vote.Params, h aggregate.Hearing, coming []events.Verdict) (claimed, fixed bool) {
	t.Helper()
	raw, err := json.Marshal(params)
	if err != nil {
		t.Fatal(err)
	}
	rules, err := policytest.Version(t, vote.New(), version).Open(aggregate.Brief{Settings: events.Settings{Params: raw}})
	if err != nil {
		t.Fatal(err)
	}
	result := func(h aggregate.Hearing) string {
		ruling := rules.Decide(h)
		detail := ruling.Detail.(vote.Detail)
		if detail.Score != nil && params.Threshold == nil {
			return fmt.Sprint(ruling.Gate, *detail.Score)
		}
		if version > 1 {
			// A pool of labels may change its name.
			return string(ruling.Gate)
		}
		return string(ruling.Gate) + detail.Label
	}
	now, want := result(h), true
	for ending := range policytest.Endings(h, []string{"b", "c", "x", "p", "q", "r"}, coming) {
		if want = result(ending) == now; !want {
			break
		}
	}
	return rules.(aggregate.Forecaster).Certain(h), want
}
