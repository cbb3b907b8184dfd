package vote

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// plurality does the counting under which the heaviest label wins. Version 1 uses it alone, and version 2 through labelRules.
type plurality struct {
	Params
	// objection says why the winning label does not pass the gate, as the end of a sentence, or returns "".
	objection func(voteCount) string
}

const notPassing = "and is not a label that passes"

func (plurality) Check(v *events.Verdict) (string, error) {
	if label := events.Fold(v.Verdict); label != "" {
		return label, nil
	}
	return "", events.Invalid.Errorf("verdict is missing; send a label, or set params.method to mean or median to vote with scores")
}

type labelVotes struct {
	label  string
	weight *big.Rat
	judges []string
}

// voteCount has the votes for each label, heaviest first, and their total weight.
type voteCount struct {
	byLabel []labelVotes
	total   *big.Rat
}

func (r plurality) countVotes(h aggregate.Hearing) voteCount {
	p := voteCount{total: new(big.Rat)}
	for _, seat := range h.Seats {
		if !seat.Voted() {
			continue
		}
		i := slices.IndexFunc(p.byLabel, func(each labelVotes) bool { return each.label == seat.Word })
		if i < 0 {
			i = len(p.byLabel)
			p.byLabel = append(p.byLabel, labelVotes{label: seat.Word, weight: new(big.Rat)})
		}
		weight := r.weight(seat.Judge)
		p.total.Add(p.total, weight)
		p.byLabel[i].weight.Add(p.byLabel[i].weight, weight)
		p.byLabel[i].judges = append(p.byLabel[i].judges, seat.Judge)
	}
	p.sort()
	return p
}

// oneVoteEach returns a count in which each of the labels has one vote, in the order given.
func oneVoteEach(labels ...string) voteCount {
	byLabel := lists.Map(labels, func(label string) labelVotes { return labelVotes{label: label, weight: exact.Of(1)} })
	return voteCount{byLabel: byLabel, total: exact.Of(float64(len(labels)))}
}

func (p voteCount) sort() {
	slices.SortFunc(p.byLabel, func(a, b labelVotes) int { return cmp.Or(b.weight.Cmp(a.weight), cmp.Compare(a.label, b.label)) })
}

// weightAt returns the weight of the label at rank n, where 0 is the leader. It is zero if there are not that many labels.
func (p voteCount) weightAt(n int) *big.Rat {
	if n < len(p.byLabel) {
		return p.byLabel[n].weight
	}
	return new(big.Rat)
}

func (p voteCount) labels() []Label {
	labels := make([]Label, len(p.byLabel))
	for i, each := range p.byLabel {
		labels[i] = Label{Label: each.label, Weight: exact.Float(each.weight), Judges: each.judges}
		if p.total.Sign() > 0 {
			labels[i].Share = exact.Ratio(each.weight, p.total)
		}
	}
	return labels
}

func (p voteCount) leaders() []string {
	var labels []string
	for _, each := range p.byLabel {
		if each.weight.Cmp(p.weightAt(0)) == 0 {
			labels = append(labels, fmt.Sprintf("%q", each.label))
		}
	}
	return labels
}

func (r plurality) Decide(h aggregate.Hearing) aggregate.Ruling { return r.rule(h, r.countVotes(h)) }

func (r plurality) rule(h aggregate.Hearing, p voteCount) aggregate.Ruling {
	detail := r.newDetail(h)
	detail.Labels = p.labels()
	ruling := policykit.NewRuling(h, weightless)
	switch {
	case h.Short || p.total.Sign() == 0:
	case p.weightAt(0).Cmp(p.weightAt(1)) == 0:
		ruling.Reason = "The vote is tied between " + prose.List(p.leaders()) + "."
		ruling.NextSteps = []string{"Have a person choose, or run the review again with another judge to break the tie."}
	case detail.Labels[0].Share < r.MinShare:
		ruling.Reason = fmt.Sprintf("%q leads with %s, which is under the share of %v that it needs.", p.byLabel[0].label, r.support(p), r.MinShare)
		ruling.NextSteps = []string{"Have a person choose: the judges are too divided."}
	default:
		detail.Label = detail.Labels[0].Label
		detail.Share = detail.Labels[0].Share
		detail.Confidence = r.confidence(h, p)
		ruling.Confidence = detail.Confidence
		ruling.Agreeing = len(p.byLabel[0].judges)
		ruling.Outcome = Decided
		ruling.Gate = events.GatePass
		ruling.Reason = fmt.Sprintf("%q wins with %s.", detail.Label, r.support(p))
		if objection := r.objection(p); objection != "" {
			ruling.Gate = events.GateFail
			ruling.Reason = fmt.Sprintf("%q wins with %s, %s.", detail.Label, r.support(p), objection)
		}
	}
	ruling.Detail = detail
	return ruling
}

func (r plurality) support(p voteCount) string {
	if r.Method == Bayes && len(r.Calibration) > 0 {
		// Leave the probability out. It is not the chance of being right, and readers would mistake it for the confidence.
		return fmt.Sprintf("the votes of %s, as the learned rule weighs them", wording.Count(len(p.byLabel[0].judges), "judge"))
	}
	if r.Method == Bayes {
		return fmt.Sprintf("a probability of %.3g", exact.Float(p.weightAt(0)))
	}
	if len(r.Weights) > 0 {
		return fmt.Sprintf("a weight of %.6g out of %.6g", exact.Float(p.weightAt(0)), exact.Float(p.total))
	}
	return fmt.Sprintf("%d of %s", len(p.byLabel[0].judges), wording.Count(int(exact.Float(p.total)), "vote"))
}

// Certain reports whether the leading label wins even if all unheard judges vote for the runner-up, or misses MinShare
// even if they all vote for it.
func (r plurality) Certain(h aggregate.Hearing) bool {
	p := r.countVotes(h)
	unheard := r.unheardWeight(h)
	if unheard.Sign() == 0 {
		return true
	}
	lead := p.weightAt(0)
	total := exact.Sum(p.total, unheard)
	safe := lead.Cmp(exact.Sum(p.weightAt(1), unheard)) > 0 && exact.Ratio(lead, total) >= r.MinShare
	return safe || !r.canWin(p, unheard)
}

// canWin reports whether the leading label reaches MinShare if all unheard judges vote for it.
func (r plurality) canWin(p voteCount, unheard *big.Rat) bool {
	return exact.Ratio(exact.Sum(p.weightAt(0), unheard), exact.Sum(p.total, unheard)) >= r.MinShare
}
