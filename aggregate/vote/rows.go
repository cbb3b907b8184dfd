package vote

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
)

// bayesRules are the method Bayes: they find each vote's row of likelihoods, and leave the arithmetic to bayes. The
// gate depends only on the winner and on params.labels, so once the winner is certain, the gate is too.
type bayesRules struct {
	bayes
	pass passList
	// known are the labels and the votes that the params name, in order.
	known []string
}

func newBayesRules(params Params) bayesRules {
	pass := passListOf(params)
	known := slices.AppendSeq(slices.Clone(params.Labels), maps.Keys(params.Others))
	for _, table := range params.Likelihoods {
		known = slices.AppendSeq(known, maps.Keys(table))
	}
	slices.Sort(known)
	objection := func(p voteCount) string { return pass.objection(pass.sides(p)) }
	return bayesRules{bayes: bayes{plurality{params, objection}}, pass: pass, known: slices.Compact(known)}
}

// Check returns the vote as the params spell it. If the params do not have the vote, its judge counts as failed. Such a
// vote would change no odds, so it must not count towards the quorum.
func (r bayesRules) Check(v *events.Verdict) (string, error) {
	label, err := r.bayes.Check(v)
	if _, found := slices.BinarySearch(r.known, label); found || err != nil {
		return label, err
	}
	spelt := spelling(label)
	if i := slices.IndexFunc(r.known, func(word string) bool { return spelling(word) == spelt }); i >= 0 {
		return r.known[i], nil
	}
	if err := checkVoted(label); err != nil {
		return "", err
	}
	if word, ok := r.synonym(label); ok {
		return word, nil
	}
	return "", &aggregate.NoVote{Cause: fmt.Sprintf("It answered %.60q, for which the params have no row.", label)}
}

// synonym returns the known word with the same meaning as the label (approval or refusal), if there is exactly one.
func (r bayesRules) synonym(label string) (word string, ok bool) {
	want := meaningOf(label)
	if want != approval && want != refusal || want == approval && r.pass != nil {
		return "", false
	}
	for i, read := range meaningsOf(r.known) {
		if read == want && word != "" {
			return "", false
		}
		if read == want {
			word = r.known[i]
		}
	}
	return word, word != ""
}

func (r bayesRules) Decide(h aggregate.Hearing) aggregate.Ruling {
	ruling := r.pass.warn(r.bayes.Decide(h), h)
	var ignored []string
	for _, seat := range h.Seats {
		if seat.Voted() && r.row(seat.Judge, seat.Word) == nil {
			ignored = append(ignored, seat.Judge)
		}
	}
	if len(ignored) > 0 {
		return warned(ruling, "The params have no row for the vote of "+prose.List(ignored)+", so it changed nothing; add params.others.")
	}
	return ruling
}

// Vote implements aggregate.Scorer, with the vote as the params spell it.
func (r bayesRules) Vote(v *events.Verdict, _ string) (vote, answer string) {
	label, _ := r.Check(v) // It was accepted when it was sent.
	return label, label
}
