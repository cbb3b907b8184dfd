package learn

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// maxParamsBytes leaves half of an event for the rest of an opened event, or of a decision.
const maxParamsBytes = events.MaxEventBytes / 2

// model scores each label by a sum, in logarithms: the prior, and a row for each vote.
type model struct {
	kind Kind
	// weights and shared are used only by the kind Weights. weights has one for each judge. shared is the weight of an unseen judge.
	weights []float64
	shared  float64
	// The other kinds use these. rows has a row for each cell. others has a row for each vote, and is used for unseen judges.
	prior        []float64
	rows, others matrix
}

// predict returns the label with the highest score, or unknown for a tie.
func (m *model) predict(d *data, it item) int {
	scores := m.scores(d, it)
	top := slices.Max(scores)
	leaders := lists.Filter(numbers(len(scores)), func(k int) bool { return scores[k] == top })
	if m.plain(d) {
		// Under plain weights, only a label that somebody voted for can win.
		leaders = lists.Filter(leaders, func(k int) bool {
			return slices.ContainsFunc(it.cells, func(c int) bool { return d.cells[c].label == k })
		})
	}
	if len(leaders) != 1 {
		return unknown
	}
	return leaders[0]
}

// plain reports whether the params can be plain weights. Otherwise they are a table of likelihoods, which also covers a negative weight.
func (m *model) plain(d *data) bool {
	return m.kind == Weights && (!d.tabular() || slices.Min(m.weights) >= 0)
}

// unit returns the weight that the params write as 1. It is a typical judge's weight, because the policy gives 1 to any judge that is not listed.
func (m *model) unit() float64 { return max(m.shared, slices.Max(m.weights)/100, 1e-9) }

func (m *model) rule(d *data) Rule { return m.ruleFor(d, numbers(len(d.judges))) }

func numbers(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// ruleFor writes the model as params for these judges. If they would be too large, the least used rows are left out.
func (m *model) ruleFor(d *data, judges []int) Rule {
	kept := make([]bool, len(d.judges))
	for _, j := range judges {
		kept[j] = true
	}
	rule := Rule{Kind: m.kind}
	if m.kind == Weights {
		rule.Weights = make(map[string]float64, len(d.judges))
		for _, j := range judges {
			rule.Weights[d.judges[j]] = round(m.weights[j])
		}
	}
	order := lists.Filter(numbers(len(d.cells)), func(c int) bool { return kept[d.cells[c].judge] })
	slices.SortFunc(order, func(a, b int) int {
		x, y := d.cells[a], d.cells[b]
		return cmp.Or(y.uses-x.uses, x.judge-y.judge, x.label-y.label)
	})
	// Start from the most rows that could possibly fit, given that each number takes at least two bytes.
	keep := len(order)
	if !m.plain(d) {
		keep = min(keep, maxParamsBytes/(2*len(d.labels)))
	}
	for {
		rule.Params = m.params(d, order[:keep])
		rule.Omitted = len(order) - keep
		text, _ := json.Marshal(rule.Params) // its numbers are finite
		if len(text) <= maxParamsBytes || keep == 0 {
			return rule
		}
		keep = min(keep*maxParamsBytes/len(text), keep*19/20)
	}
}

func (m *model) params(d *data, cells []int) vote.Params {
	if m.plain(d) {
		unit := m.unit()
		weights := map[string]float64{}
		for _, c := range cells {
			weights[d.judges[d.cells[c].judge]] = round(max(m.weights[d.cells[c].judge], 0) / unit)
		}
		if slices.Max(slices.Collect(maps.Values(weights))) == 0 {
			weights = nil
		}
		return vote.Params{Method: vote.Plurality, Weights: weights}
	}
	p := vote.Params{Method: vote.Bayes, Labels: d.labels, Likelihoods: map[string]vote.Likelihoods{}, Others: vote.Likelihoods{}}
	if m.prior != nil {
		p.Prior = factors(m.prior)
	}
	for k, label := range d.labels {
		if m.kind == Weights {
			p.Others[label] = factors(only(len(d.labels), k, m.shared))
		} else {
			p.Others[label] = factors(m.others.row(k))
		}
	}
	for _, c := range cells {
		judge := d.judges[d.cells[c].judge]
		label := d.labels[d.cells[c].label]
		if p.Likelihoods[judge] == nil {
			p.Likelihoods[judge] = vote.Likelihoods{}
		}
		if m.kind == Weights {
			p.Likelihoods[judge][label] = factors(only(len(d.labels), d.cells[c].label, m.weights[d.cells[c].judge]))
		} else {
			p.Likelihoods[judge][label] = factors(m.rows.row(c))
		}
	}
	return p
}

// only returns a row that adds a weight to one label.
func only(width, label int, weight float64) []float64 {
	row := make([]float64, width)
	row[label] = weight
	return row
}

// factors turns logarithms into factors of which the largest is 1. Only their ratios count.
func factors(logs []float64) []float64 {
	const least = 1e-6
	top := slices.Max(logs)
	return lists.Map(logs, func(x float64) float64 { return round(max(math.Exp(x-top), least)) })
}

// round keeps three significant digits.
func round(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return x
}
