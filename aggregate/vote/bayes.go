package vote

import (
	"maps"
	"math/big"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/events"
)

// Likelihoods has a row for each vote, and in it a factor for each of Params.Labels.
type Likelihoods map[string][]float64

// MaxLabels is the most labels that the method Bayes chooses among.
const MaxLabels = 100

// bayes does the arithmetic of the method Bayes. Version 1 uses it alone, and version 2 through bayesRules.
type bayes struct{ plurality }

func (r bayes) row(judge, word string) []float64 {
	if row, ok := r.Likelihoods[events.Fold(judge)][word]; ok {
		return row
	}
	return r.Others[word]
}

// odds returns each label's prior times the factors of the votes cast, or nil if no vote has a row.
func (r bayes) odds(h aggregate.Hearing) []*big.Rat {
	var rows [][]float64
	for _, seat := range h.Seats {
		if row := r.row(seat.Judge, seat.Word); seat.Voted() && row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		return nil
	}
	if r.Prior != nil {
		rows = append(rows, r.Prior)
	}
	odds := make([]*big.Rat, len(r.Labels))
	for k := range odds {
		// Reducing the fraction once, at the end, is far quicker than at every step.
		above, below := big.NewInt(1), big.NewInt(1)
		for _, row := range rows {
			factor := exact.Of(row[k])
			above.Mul(above, factor.Num())
			below.Mul(below, factor.Denom())
		}
		odds[k] = new(big.Rat).SetFrac(above, below)
	}
	return odds
}

// Decide treats each label's probability as its weight, and then rules as plurality does.
func (r bayes) Decide(h aggregate.Hearing) aggregate.Ruling {
	p := voteCount{total: new(big.Rat)}
	odds := r.odds(h)
	for _, each := range odds {
		p.total.Add(p.total, each)
	}
	for k, each := range odds {
		p.byLabel = append(p.byLabel, labelVotes{label: r.Labels[k], weight: each.Quo(each, p.total)})
		for _, seat := range h.Seats {
			if seat.Voted() && seat.Word == r.Labels[k] {
				p.byLabel[k].judges = append(p.byLabel[k].judges, seat.Judge)
			}
		}
	}
	p.total.SetInt64(int64(p.total.Sign())) // The probabilities add up to 1, unless there are none.
	p.sort()
	return r.rule(h, p)
}

// Certain reports whether the leading label still wins, with at least MinShare, if the unheard judges vote as
// favourably as possible for each rival. It is cautious: it may return false when the result is in fact certain.
func (r bayes) Certain(h aggregate.Hearing) bool {
	const rounding = 1 + 1e-9
	odds := r.odds(h)
	if odds == nil {
		return false
	}
	lead := slices.Index(odds, slices.MaxFunc(odds, (*big.Rat).Cmp))
	total := new(big.Rat).Set(odds[lead])
	gains := map[string][]float64{}
	for k, rival := range odds {
		if k == lead {
			continue
		}
		for _, seat := range h.Seats {
			if seat.Heard {
				continue
			}
			if gains[seat.Judge] == nil {
				gains[seat.Judge] = r.gains(seat.Judge, lead)
			}
			rival.Mul(rival, exact.Of(gains[seat.Judge][k]))
		}
		if rival.Mul(rival, exact.Of(rounding)).Cmp(odds[lead]) >= 0 {
			return false
		}
		total.Add(total, rival)
	}
	return exact.Ratio(odds[lead], total) >= r.MinShare
}

// gains returns, for each label, the largest factor by which a judge's vote can raise its odds against the leading
// label. A free seat may go to any judge.
func (r bayes) gains(judge string, lead int) []float64 {
	tables := []Likelihoods{r.Likelihoods[events.Fold(judge)]}
	if judge == "" {
		tables = slices.Collect(maps.Values(r.Likelihoods))
	}
	gains := slices.Repeat([]float64{1}, len(r.Labels))
	for _, table := range append(tables, r.Others) {
		for _, row := range table {
			for k, factor := range row {
				gains[k] = max(gains[k], factor/row[lead])
			}
		}
	}
	return gains
}
