package scorecard

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// trial is what a rule did with one review.
type trial struct {
	label      string
	right      bool
	confidence float64
	// asked lists the judges whose votes were needed. person is set if they left the decision to a person.
	asked  []string
	person bool
}

// decider runs params through the real policy, so that what is measured is what a review will do.
type decider struct {
	engine *aggregate.Engine
	params json.RawMessage
	rules  aggregate.Rules
	// staging is zero for params without stages.
	staging aggregate.Staging
}

func newDecider(params vote.Params) (*decider, error) {
	text, err := json.Marshal(params)
	if err != nil {
		return nil, err
	}
	policy := vote.New()
	settings := events.Settings{Policy: vote.Name, Params: text}
	d := &decider{engine: aggregate.New(policy), params: text}
	if d.rules, err = policy.Open(aggregate.Brief{Settings: settings}); err != nil {
		return nil, err
	}
	d.staging = d.engine.Staging(settings)
	return d, nil
}

// try decides a review under the default quorum. A nil decider has no answer.
func (d *decider) try(r *Review) (t trial) {
	switch {
	case d == nil:
	case len(d.staging.Stages) > 0:
		t = d.tryStages(r)
	default:
		t = d.tryAll(r)
	}
	t.right = t.label != "" && t.label == r.Truth
	return t
}

func (d *decider) tryAll(r *Review) trial {
	h := aggregate.Hearing{Short: !r.quorate()}
	for _, b := range r.Ballots {
		if b.Answer != "" {
			h.Seats = append(h.Seats, aggregate.Seat{Judge: b.Judge, Status: events.Counted, Word: b.Answer, Verdict: &events.Verdict{}})
		}
	}
	detail, _ := d.rules.Decide(h).Detail.(vote.Detail)
	return trial{label: detail.Label, confidence: detail.Confidence, asked: r.judges()}
}

// tryStages runs a whole review, in which the core asks for each vote. A judge with no recorded vote is sent as failed.
func (d *decider) tryStages(r *Review) trial {
	settings := events.Settings{Policy: vote.Name, Params: d.params}
	if d.staging.TakesSeats() {
		settings.Judges = slices.Sorted(slices.Values(r.judges()))
	}
	script := d.engine.Script(aggregate.Key{Pipeline: "calibrate", Review: "trial"}, aggregate.Pipeline{Settings: settings}, time.Unix(0, 0))
	if _, err := script.Send(events.SenderPipeline, &events.Opened{}); err != nil {
		return trial{} // more judges than a review can seat
	}
	var t trial
	for script.Review().Phase() == aggregate.Open {
		for _, judge := range script.Review().Status().Awaited {
			t.asked = append(t.asked, judge)
			if _, err := script.Send(judge, &events.Verdict{Verdict: r.answerOf(judge)}); err != nil {
				return t
			}
		}
	}
	decision := script.Review().Status().Decision
	t.person = decision == nil
	var detail vote.Detail
	if decision != nil && json.Unmarshal(decision.Detail, &detail) == nil {
		t.label = detail.Label
		t.confidence = detail.Confidence
	}
	return t
}

func (r *Review) judges() []string {
	return lists.Map(r.Ballots, func(b Ballot) string { return b.Judge })
}

func (r *Review) answerOf(judge string) string {
	for _, b := range r.Ballots {
		if b.Answer != "" && events.Fold(b.Judge) == events.Fold(judge) {
			return b.Answer
		}
	}
	return events.VerdictFailed
}

// Effort is how often a way of asking the judges is right, and what it takes for one item on average.
type Effort struct {
	Right *Rate
	Calls float64
	// Cost is in dollars, and 0 if no judge's is known.
	Cost float64
}

// effortOf sums up trials. Accuracy covers only those that needed no person. A judge with no known cost is given the mean of the others.
func effortOf(trials []trial, costs map[string]float64) (e Effort) {
	typical := 0.0
	for _, cost := range costs {
		typical += cost / float64(len(costs))
	}
	var right counter
	for _, t := range trials {
		if !t.person {
			right.add(t.right)
		}
		e.Calls += float64(len(t.asked)) / float64(len(trials))
		for _, judge := range t.asked {
			cost, known := costs[events.Fold(judge)]
			if !known {
				cost = typical
			}
			e.Cost += cost / float64(len(trials))
		}
	}
	e.Right = right.rate()
	return e
}

// Band is the held-out decisions whose stated confidence is in one range.
type Band struct {
	// Stated is their mean confidence, and Observed how often they were right.
	Stated   float64
	Observed *Rate
}

func bandsOf(trials []trial) (bands []Band) {
	edges := []float64{0, 0.6, 0.7, 0.8, 0.9, 0.95, 1}
	for i, from := range edges[:len(edges)-1] {
		var right counter
		stated := 0.0
		for _, t := range trials {
			if t.confidence > 0 && t.confidence >= from && t.confidence < edges[i+1] {
				right.add(t.right)
				stated += t.confidence
			}
		}
		if right.tries > 0 {
			bands = append(bands, Band{Stated: stated / float64(right.tries), Observed: right.rate()})
		}
	}
	return bands
}
