package scorecard

import (
	"cmp"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// FromTable reads each item as a review that a plain majority decides. Labels, by item, override
// the table's own gold column. It also returns how many of them name no item in the table.
func FromTable(votes []importer.Vote, labels map[string]string) (h History, unmatched int, err error) {
	type seat struct {
		item  int
		judge string
	}
	items := map[string]int{}
	seats := map[seat]int{}
	answers := map[string]bool{}
	for _, v := range votes {
		answers[v.Gold] = true
	}
	for _, label := range labels {
		answers[label] = true
	}
	for _, v := range votes {
		i, known := items[v.Item]
		if !known {
			i = len(h.Reviews)
			items[v.Item] = len(h.Reviews)
			h.Reviews = append(h.Reviews, Review{ID: v.Item, Learnable: true, ByMajority: true})
		}
		r := &h.Reviews[i]
		if v.Gold != "" && r.Truth != "" && v.Gold != r.Truth {
			return h, 0, v.Place.Errorf("%.80q is labelled %.40q here and %.40q above; keep one", v.Item, v.Gold, r.Truth)
		}
		if err := cmp.Or(events.CheckJudge(v.Judge), events.CheckName("the vote", cmp.Or(v.Vote, "score"))); err != nil {
			return h, 0, v.Place.Errorf("%w", err)
		}
		r.Truth = cmp.Or(v.Gold, r.Truth)
		// As in a live review, a judge's later vote replaces its earlier one.
		key := seat{i, events.Fold(v.Judge)}
		ballot := tableBallot(v, answers)
		if at, again := seats[key]; again {
			r.Ballots[at] = ballot
		} else {
			seats[key] = len(r.Ballots)
			r.Ballots = append(r.Ballots, ballot)
		}
	}
	for item, label := range labels {
		if i, ok := items[item]; ok {
			h.Reviews[i].Truth = label
		} else {
			unmatched++
		}
	}
	h.respell()
	for i := range h.Reviews {
		h.Reviews[i].Label = h.Reviews[i].Truth
		h.Reviews[i].decideByMajority()
	}
	return h, unmatched, nil
}

// tableBallot reads words such as "error" and "unsure" as no vote, as the vote policy does,
// unless they are among the right answers, which makes them labels.
func tableBallot(v importer.Vote, answers map[string]bool) Ballot {
	b := Ballot{Judge: v.Judge, Model: v.Model, PromptVersion: v.PromptVersion, BothOrders: v.BothOrders}
	switch read := events.StanceOf(v.Vote); {
	case v.Vote == events.VerdictFailed || read == events.StanceFailed && !answers[v.Vote]:
		b.Status = events.Failed
	case v.Vote == events.VerdictAbstain || read == events.StanceAbstains && !answers[v.Vote]:
		b.Status = events.Abstained
	default:
		b.Status = events.Counted
		b.Vote = v.Vote
		b.Answer = v.Vote
		b.Score = v.Score
	}
	return b
}

// decideByMajority gives a table's item its answer, and finds who was decisive.
func (r *Review) decideByMajority() {
	tally := r.tally()
	r.Answer = r.majority()
	if !r.quorate() || r.votes() < 2 {
		return
	}
	decisive := make(map[string]bool, len(tally))
	for i, b := range r.Ballots {
		if _, known := decisive[b.Answer]; b.Answer != "" && !known {
			tally[b.Answer]--
			decisive[b.Answer] = tally.leader() != r.Answer
			tally[b.Answer]++
		}
		r.Ballots[i].Decisive = decisive[b.Answer]
	}
}
