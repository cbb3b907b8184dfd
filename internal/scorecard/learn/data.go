// Package learn fits params for the vote policy to past votes, with or without the right answers.
package learn

import (
	"cmp"
	"math"
	"slices"

	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Item is the votes on one thing, and the right label if it is known. Labels are folded.
type Item struct {
	Votes []Vote
	// Silent are the judges who had a seat, and failed or abstained.
	Silent []string
	Truth  string
}

// Vote is one judge's label.
type Vote struct{ Judge, Label string }

const unknown = -1

// data holds the items with indexes in place of names. A cell is a pair of a judge and a label that the judge has voted for.
type data struct {
	judges, labels []string
	cells          []cell
	items          []item
}

type cell struct{ judge, label, uses int }

type item struct {
	cells []int
	// silent has the judges who had a seat but no vote. It leaves out those who never voted on any item.
	silent []int
	truth  int
}

// index numbers the judges and labels in the order of their names, so that the order of a table's rows does not matter.
func index(items []Item) *data {
	spelling := map[string]string{}
	labels := map[string]int{}
	for _, each := range items {
		for _, v := range each.Votes {
			spelling[events.Fold(v.Judge)] = cmp.Or(spelling[events.Fold(v.Judge)], v.Judge)
			labels[v.Label] = 0
		}
		if each.Truth != "" {
			labels[each.Truth] = 0
		}
	}
	d := &data{labels: lists.SortedKeys(labels)}
	judges := map[string]int{}
	for j, name := range lists.SortedKeys(spelling) {
		d.judges = append(d.judges, spelling[name])
		judges[name] = j
	}
	for k, label := range d.labels {
		labels[label] = k
	}
	labels[""] = unknown
	cells := map[cell]int{}
	for _, each := range items {
		it := item{truth: labels[each.Truth], cells: make([]int, len(each.Votes))}
		for i, v := range each.Votes {
			key := cell{judge: judges[events.Fold(v.Judge)], label: labels[v.Label]}
			c, known := cells[key]
			if !known {
				c = len(d.cells)
				cells[key] = len(d.cells)
				d.cells = append(d.cells, key)
			}
			it.cells[i] = c
			d.cells[c].uses++
		}
		for _, judge := range each.Silent {
			if j, known := judges[events.Fold(judge)]; known {
				it.silent = append(it.silent, j)
			}
		}
		d.items = append(d.items, it)
	}
	return d
}

// tabular reports whether the labels are few enough for a table of likelihoods.
func (d *data) tabular() bool { return len(d.labels) <= vote.MaxLabels }

// matrix is rows of one number for each label.
type matrix struct {
	width  int
	values []float64
}

func newMatrix(rows, width int) matrix { return matrix{width, make([]float64, rows*width)} }

func (m matrix) row(i int) []float64 { return m.values[i*m.width : (i+1)*m.width] }

func addTo(sum, row []float64) {
	for k, x := range row {
		sum[k] += x
	}
}

// softmax turns logarithms of odds into probabilities, in place, and returns the logarithm of their sum.
func softmax(scores []float64) float64 {
	top := slices.Max(scores)
	sum := 0.0
	for k, score := range scores {
		scores[k] = math.Exp(score - top)
		sum += scores[k]
	}
	for k := range scores {
		scores[k] /= sum
	}
	return top + math.Log(sum)
}
