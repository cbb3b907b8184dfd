package learn

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
)

// crowd has raters of uneven skill, each with a favourite wrong answer. A quarter always give it.
func crowd(items, raters, labels, each int) (all []Item, truths []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range items {
		truth, it := random.IntN(labels), Item{}
		for _, j := range random.Perm(raters)[:each] {
			label := j / 4 % labels
			if random.Float64() < float64(j%4)*0.28 {
				label = truth
			}
			it.Votes = append(it.Votes, Vote{"Rater " + strconv.Itoa(j), strconv.Itoa(label)})
		}
		all, truths = append(all, it), append(truths, strconv.Itoa(truth))
	}
	return all, truths
}

// decider returns what the real policy makes of an item under the params.
func decider(t *testing.T, params vote.Params) func(Item) string {
	t.Helper()
	text, _ := json.Marshal(params)
	rules, err := vote.New().Open(aggregate.Brief{Settings: events.Settings{Params: text}})
	if err != nil || len(text) > maxParamsBytes {
		t.Fatalf("params of %d bytes: %v", len(text), err)
	}
	return func(it Item) string {
		var h aggregate.Hearing
		for _, v := range it.Votes {
			h.Seats = append(h.Seats, aggregate.Seat{Judge: v.Judge, Word: v.Label, Status: events.Counted, Verdict: &events.Verdict{}})
		}
		return rules.Decide(h).Detail.(vote.Detail).Label
	}
}

func accuracy(decide func(Item) string, items []Item, truths []string) (share float64) {
	for i, it := range items {
		if decide(it) == truths[i] {
			share += 1 / float64(len(items))
		}
	}
	return share
}

func TestACrowdIsLearnedWithAndWithoutLabels(t *testing.T) {
	items, truths := crowd(2000, 120, 4, 5)
	majority := accuracy(decider(t, vote.Params{}), items[1500:], truths[1500:])
	for _, labelled := range []int{0, 300} {
		for i := range labelled {
			items[i].Truth = truths[i]
		}
		rule, err := Fit(items[:1500])
		if err != nil {
			t.Fatal(err)
		}
		if got := accuracy(decider(t, rule.Params), items[1500:], truths[1500:]); got < 0.9 || got < majority+0.15 {
			t.Errorf("with %d labels, %s is right on %.3f and the majority on %.3f", labelled, rule.Kind, got, majority)
		}
	}
}

func TestParamsSayWhatTheModelSays(t *testing.T) {
	items, truths := crowd(400, 12, 3, 7)
	for i := range items {
		items[i].Truth = truths[i]
	}
	d := index(items)
	for _, fit := range []fitter{fitWeights, dawidSkene, fitTable} {
		m := fit(d, d.items)
		decide := decider(t, m.rule(d).Params)
		for i, it := range d.items {
			if got, want := decide(items[i]), d.labels[m.predict(d, it)]; got != want {
				t.Errorf("%s on %v: the policy says %q and the model %q", m.kind, items[i], got, want)
			}
		}
	}
}

func TestAHugeCrowdsParamsFitAnEvent(t *testing.T) {
	items, truths := crowd(1500, 3000, 12, 6)
	rule, err := Fit(items)
	if err != nil || rule.Omitted == 0 {
		t.Fatalf("omitted %d, %v", rule.Omitted, err)
	}
	if got, majority := accuracy(decider(t, rule.Params), items, truths), accuracy(decider(t, vote.Params{}), items, truths); got < majority {
		t.Errorf("right on %.3f, and the majority on %.3f", got, majority)
	}
}

func TestFreeFormAnswersGetPlainWeights(t *testing.T) {
	var items []Item
	for i := range 200 {
		right := strconv.Itoa(i)
		items = append(items, Item{Votes: []Vote{{"a", right}, {"b", "-" + right}, {"c", "-" + right}}})
	}
	if _, err := Fit(items); err == nil || !strings.Contains(err.Error(), "--labels") {
		t.Errorf("without labels: %v", err)
	}
	for i := range items {
		items[i].Truth = strconv.Itoa(i)
	}
	rule, err := Fit(items)
	if got := decider(t, rule.Params)(Item{Votes: []Vote{{"a", "new"}, {"b", "old"}, {"c", "old"}}}); err != nil || got != "new" {
		t.Errorf("%+v picks %q, %v", rule.Params, got, err)
	}
}

func TestMinimiseFindsTheBottomOfANarrowValley(t *testing.T) {
	x := minimise(2, func(x, gradient []float64) float64 {
		a, b := x[0]+x[1]-3, x[0]-x[1]+1
		gradient[0], gradient[1] = 200*a+2*b, 200*a-2*b
		return 100*a*a + b*b
	})
	if math.Abs(x[0]-1)+math.Abs(x[1]-2) > 0.001 {
		t.Errorf("got %v", x)
	}
}

func TestARareVoteStaysARareWinner(t *testing.T) {
	for name, judgesWhoTie := range map[string]int{"one judge": 1, "every judge": 5} {
		random := rand.New(rand.NewPCG(5, 6))
		var items []Item
		var truths []string
		ties := 0
		for range 400 {
			truth := random.IntN(2)
			// Judges guess on the hard items, and a class with few votes of its own is free to claim those.
			mistakes := []float64{0.02, 0.02, 0.45}[random.IntN(3)]
			var it Item
			for j := range 5 {
				label := strconv.Itoa(truth)
				if random.Float64() < mistakes {
					label = strconv.Itoa(1 - truth)
				}
				if j < judgesWhoTie && random.Float64() < 0.05/float64(judgesWhoTie) {
					label = "tie"
					ties++
				}
				it.Votes = append(it.Votes, Vote{strconv.Itoa(j), label})
			}
			items = append(items, it)
			truths = append(truths, strconv.Itoa(truth))
		}
		rule, err := Fit(items)
		if err != nil {
			t.Fatal(err)
		}
		decide := decider(t, rule.Params)
		wins := 0
		for _, it := range items {
			if decide(it) == "tie" {
				wins++
			}
		}
		if got := accuracy(decide, items, truths); wins > ties/2 || got < 0.82 {
			t.Errorf("%s: %d votes for a tie win %d items, and %.3f are right", name, ties, wins, got)
		}
	}
}

func TestARareTruthThatMostJudgesMissIsStillFound(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var items []Item
	var truths []string
	for i := range 500 {
		truth, chanceOfAlarm := "safe", 0.01
		if i%10 == 0 {
			truth, chanceOfAlarm = "unsafe", 0.35
		}
		var it Item
		for j := range 12 {
			label := "safe"
			if random.Float64() < chanceOfAlarm {
				label = "unsafe"
			}
			it.Votes = append(it.Votes, Vote{strconv.Itoa(j), label})
		}
		items = append(items, it)
		truths = append(truths, truth)
	}
	rule, err := Fit(items)
	if got := accuracy(decider(t, rule.Params), items, truths); err != nil || got < 0.97 {
		t.Errorf("right on %.3f, %v", got, err)
	}
}
